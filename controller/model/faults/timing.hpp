// A transient fault lasts for only a part of a workload's run. The user gives that part either as a
// range of iterations, or as a start time and a duration. These functions say when such a fault is
// in force. Times are on the emulation's own clock.
#pragma once

#include "controller/model/faults/fault.hpp"

namespace railyard {

/// A point in a workload's run. Iterations count from 1, and 0 means that the workload is not
/// running.
struct Moment {
  int iteration = 0;
  Seconds elapsed{};  ///< The time since the first iteration began.
};

bool in_force(const Fault& fault, Moment moment);

/// Returns the first time after `elapsed` at which one of the faults that are given by time starts
/// or ends, or nothing if there is none.
std::optional<Seconds> next_change(const std::vector<Fault>& faults, Seconds elapsed);

}  // namespace railyard
