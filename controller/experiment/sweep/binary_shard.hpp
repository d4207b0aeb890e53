// The first release (0.1.0, commit 11549f4) stored a shard as shard.bin: a line of text, and then
// the fields of its C++ structs as they lay in memory. Users keep such files, and those structs
// have changed since. This translates the file into the JSON of shard.json, which `merge` reads.
#pragma once

#include <string>
#include <string_view>

namespace railyard {

/// Sixteen hexadecimal digits, with which both kinds of shard file show damage.
std::string checksum_of(std::string_view bytes);

bool is_binary_shard(std::string_view bytes);
/// Throws InputError for a damaged file, and for one that another build wrote.
std::string binary_shard_as_json(std::string_view bytes, const std::string& file);

}  // namespace railyard
