// What a shard leaves for the merge. result.json is a view of a result, from which not every report
// could be made again, so this file holds the values themselves, for the same release to read.
#pragma once

#include "controller/experiment/sweep/shard.hpp"

namespace railyard {

inline constexpr const char* shard_file_name = "shard.bin";

struct ShardRecord {
  Shard shard;
  std::uint64_t fingerprint = 0;
  bool finished = false;
  /// Points without a result have only their values. Of a lab only the fabric is kept, and of a
  /// script only its kind and scale.
  Sweep sweep;
};

/// Of all that shapes the results, and nothing that depends on where the files lie.
std::uint64_t fingerprint_of(const Sweep& sweep);

std::string encode_shard(ShardRecord record);
/// Throws InputError for a damaged file, and for one that another release wrote.
ShardRecord decode_shard(std::string_view bytes, const std::string& file);

}  // namespace railyard
