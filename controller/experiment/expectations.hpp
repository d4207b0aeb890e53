// A case passes only if it meets its scenario's expectations. These functions check them, and
// return a sentence for each one that failed.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

/// A workload that no expectation covers is expected to succeed.
std::vector<std::string> failed_expectations(const std::vector<Expectation>& expectations,
                                             const std::vector<WorkloadResult>& workloads);

/// Checks the expectations about findings and notes.
std::vector<std::string> failed_diagnosis(const std::vector<Expectation>& expectations,
                                          const CaseResult& outcome);

}  // namespace railyard
