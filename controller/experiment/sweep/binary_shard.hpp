// A shard is the share of a sweep that one machine runs, and `railyard merge` joins the shards'
// files. Release 0.1.0 (commit 11549f4) stored a shard as shard.bin: a line of text, and then the
// fields of its C++ structs in binary. Users keep such files, although the structs have changed.
// This translates a shard.bin into the JSON of shard.json, so that `merge` can read both.
#pragma once

#include <string>
#include <string_view>

namespace railyard {

/// Returns a hash of 16 hexadecimal digits. Both kinds of shard file hold one, to detect damage.
std::string checksum_of(std::string_view bytes);

bool is_binary_shard(std::string_view bytes);
/// Throws InputError if the file is damaged, or was written by a build with another binary layout.
/// `file` is its name, for messages.
std::string binary_shard_as_json(std::string_view bytes, const std::string& file);

}  // namespace railyard
