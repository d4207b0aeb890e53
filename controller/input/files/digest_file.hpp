// `railyard compare` and `run --baseline` need only a small part of a result.json, called its
// digest. These functions read that part. Unlike read_result(), they require only a few keys, so
// they also accept a file that was cut down by hand.
#pragma once

#include <filesystem>

#include "controller/input/document/json_input.hpp"
#include "controller/model/result/run_digest.hpp"

namespace railyard {

RunDigest read_digest(const JsonInput& document);

/// Reads the earlier result for `run --baseline`. `output` is where this run will write its own
/// result, which may be the same file. Throws InputError if the earlier run was cut short, or if
/// any of its measurements was in doubt. It also throws if `output` is the same file and holds a
/// run that failed while it was being compared with a still earlier one. Comparing with that failed
/// run would accept its slower times as normal.
RunDigest read_baseline_file(const std::filesystem::path& file,
                             const std::filesystem::path& output);

}  // namespace railyard
