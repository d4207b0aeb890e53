// Lets the planner answer hypotheses, with which the findings of a diagnosis are priced. It is
// given the plan and the workloads, and never the faults of the case.
#pragma once

#include "controller/model/observation/hypothesis.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard::predict {

/// `stages` has the workloads of each stage, which must outlive the result.
WhatIf what_if(const Fabric& fabric, std::vector<std::vector<const Workload*>> stages);

}  // namespace railyard::predict
