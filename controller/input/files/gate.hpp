// A CI job may want to fail a change that slows the network, without editing the scenario's file.
// The option `--expect max_slowdown=1.2` adds such a bound to the scenario's cases.
#pragma once

#include "controller/model/scenario/scenario.hpp"

namespace railyard {

/// Adds the bounds of one --expect option. `words` are the keys of an `expect` table as KEY=VALUE;
/// `case=NAME` and `workload=NAME` limit where they apply. A bound skips any workload that has no
/// such figure. Throws InputError if a bound applies to no workload at all.
void add_gate(Scenario& scenario, const std::string& words);

}  // namespace railyard
