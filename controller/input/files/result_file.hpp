// A run saves all that it measured in result.json. `railyard report` and `railyard merge` make
// reports from saved results alone, so these functions read a whole Result back. A file may have
// been damaged or edited by hand, so it is checked for everything that the code which writes
// reports takes for granted.
#pragma once

#include <filesystem>
#include <functional>

#include "controller/input/document/json_input.hpp"
#include "controller/model/result/storage.hpp"

namespace railyard {

/// Returns `path`/result.json if `path` is a folder, and otherwise `path` itself.
std::filesystem::path result_file_at(const std::filesystem::path& path);

/// Throws InputError unless the document is a result that this release reads. `otherwise` is the
/// error message for JSON that is not a result at all.
void check_is_result(const JsonInput& document, const std::string& file,
                     std::string_view otherwise);
/// Parses the file, and checks it with check_is_result().
JsonInput parse_result_file(const std::string& file, std::string_view otherwise);

/// Reads a whole result.json. Throws an InputError that names the key which is at fault.
Result read_result(const std::string& file);

/// Runs `store_value` with a Storage that reads from the document; see model/result/storage.hpp. It
/// serves other files that contain results, such as the shard.json in which one machine saves its
/// share of a `railyard sweep`.
void read_stored(const JsonInput& document, const std::function<void(Storage&)>& store_value);

}  // namespace railyard
