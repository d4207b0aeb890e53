// `railyard compare` shows what changed between two of Railyard's results, or between two outputs
// of NCCL's benchmark, nccl-tests. These functions format the comparison for a person or a script.
#pragma once

#include "controller/analysis/compare/comparison.hpp"

namespace railyard {

/// Returns the table for a terminal. It omits the comparison's warnings, which the caller prints.
std::string comparison_table(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace railyard
