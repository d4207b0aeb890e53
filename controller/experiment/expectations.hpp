// A scenario file can say what it expects of each case (one run of its workloads under one set of
// faults). For example, `max_slowdown = 2` limits a workload to twice its time without faults, and
// `max_findings = 0` asks that the diagnosis find nothing. These functions check a finished case,
// and return one message for each expectation that it failed.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

/// Checks each workload's status and figures. A workload that no expectation covers is expected to
/// succeed.
std::vector<std::string> failed_expectations(const std::vector<Expectation>& expectations,
                                             const std::vector<WorkloadResult>& workloads);

/// Checks the expectations about the diagnosis: the problems that it found, and its notes on limits
/// that follow from the network's design or from the workload.
std::vector<std::string> failed_diagnosis(const std::vector<Expectation>& expectations,
                                          const CaseResult& outcome);

}  // namespace railyard
