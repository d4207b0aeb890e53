// Reads the part of a result.json that comparisons use. Unlike read_result(), it needs only the few
// keys that it cannot do without, so it also takes a file that was cut down by hand.
#pragma once

#include <filesystem>

#include "controller/input/document/json_input.hpp"
#include "controller/model/result/run_digest.hpp"

namespace railyard {

RunDigest read_digest(const JsonInput& document);

/// Reads the whole file, which the run may then overwrite with its `output`. Throws InputError
/// unless the earlier run was complete and trusted.
RunDigest read_baseline_file(const std::filesystem::path& file,
                             const std::filesystem::path& output);

}  // namespace railyard
