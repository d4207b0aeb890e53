// A CI job may want to fail a change that slows the network, without editing the scenario's file.
// For example, `railyard run --expect max_slowdown=1.2` fails if a workload takes more than 1.2
// times as long as it does without faults. This adds such a bound to each of the scenario's cases
// (its runs, each under one set of faults).
#pragma once

#include "controller/model/scenario/scenario.hpp"

namespace railyard {

/// Adds the bounds of one --expect option. `words` holds KEY=VALUE words, with the keys that a
/// scenario file's `expect` tables take; `case=NAME` and `workload=NAME` limit where they apply. A
/// bound is not applied to a workload that lacks the figure, as a training job lacks a bus
/// bandwidth. Throws InputError if a bound applies to no workload at all.
void add_gate(Scenario& scenario, const std::string& words);

/// Adds a case for each switch that has no host, in which the switch is down and every workload
/// must finish. Returns the number of cases added. Call it before `add_gate`, so that the bounds
/// apply to these cases too.
std::size_t add_switch_cases(Scenario& scenario, const Fabric& fabric);

}  // namespace railyard
