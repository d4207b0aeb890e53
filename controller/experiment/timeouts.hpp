// The timeouts that a workload needs in a lab.
#pragma once

#include <map>

#include "controller/model/scenario/scenario.hpp"

namespace railyard {

struct Timeouts {
  int exponent = 0;            ///< The verbs timeout: 4.096 us * 2^exponent.
  Seconds without_progress{};  ///< In lab time, as is the next.
  Seconds iteration{};
};

/// By workload. rxe retransmits whenever a packet outlasts its timeout in a queue, lost or not. So
/// the default is the smallest one above twice the time that the fullest queue takes to drain,
/// under any case's faults on top of the `standing` ones, and beside any other tenant.
std::map<std::string, Timeouts> timeouts_for(const Fabric& fabric, const Scenario& scenario,
                                             const std::vector<Fault>& standing = {});

}  // namespace railyard
