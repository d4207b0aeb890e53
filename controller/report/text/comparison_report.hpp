// Shows a comparison of two results, or of two outputs of nccl-tests, to a person or to a script.
#pragma once

#include "controller/analysis/compare/comparison.hpp"

namespace railyard {

/// Leaves the warnings to the caller.
std::string comparison_table(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace railyard
