// A CI job can gate a change without editing the scenario: --expect adds bounds to every case.
#pragma once

#include "controller/model/scenario/scenario.hpp"

namespace railyard {

/// `words` are an `expect` table's keys as KEY=VALUE, and `case` or `workload` narrows them. Each
/// bound is added wherever there will be a figure for it; one that bounds nothing is bad input.
void add_gate(Scenario& scenario, const std::string& words);

}  // namespace railyard
