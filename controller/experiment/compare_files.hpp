// `railyard compare` takes two results of Railyard or two outputs of nccl-tests, and is not told
// which. compare_files() recognises the kind of each file from its content, reads both, and
// compares them.
#pragma once

#include <filesystem>

#include "controller/analysis/compare/comparison.hpp"

namespace railyard {

/// Each path is a result.json, its folder, or an output of nccl-tests. Throws InputError if a file
/// cannot be read, or if the two are of different kinds.
Comparison compare_files(const std::filesystem::path& old_path,
                         const std::filesystem::path& new_path);

}  // namespace railyard
