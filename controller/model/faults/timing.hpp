// When a transient fault is in force.
#pragma once

#include "controller/model/faults/fault.hpp"

namespace railyard {

/// A point in a workload. Iteration 0 is before it, and after it.
struct Moment {
  int iteration = 0;
  Seconds elapsed{};  ///< Lab time since the first iteration began.
};

bool in_force(const Fault& fault, Moment moment);

/// The first time after `elapsed` at which the clock starts or ends one of the faults.
std::optional<Seconds> next_change(const std::vector<Fault>& faults, Seconds elapsed);

}  // namespace railyard
