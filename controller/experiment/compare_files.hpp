// `compare` takes two results of Railyard or two outputs of nccl-tests, and is not told which. This
// tells the kind of each file from its content, reads both, and compares them.
#pragma once

#include <filesystem>

#include "controller/analysis/compare/comparison.hpp"

namespace railyard {

/// Each path is a result.json, its folder, or an output of nccl-tests. Throws InputError.
Comparison compare_files(const std::filesystem::path& old_path,
                         const std::filesystem::path& new_path);

}  // namespace railyard
