// Holds a case's results against what its scenario expects.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

/// A workload that no expectation covers is expected to succeed.
std::vector<std::string> failed_expectations(const std::vector<Expectation>& expectations,
                                             const std::vector<WorkloadResult>& workloads);

/// Those about findings and notes.
std::vector<std::string> failed_diagnosis(const std::vector<Expectation>& expectations,
                                          const CaseResult& outcome);

}  // namespace railyard
