// The shards of a sweep run on machines that never talk to each other. Each leaves one file,
// shard.json, with all that `merge` needs: which share of which sweep it is, and its results in the
// form of result.json. The file is versioned, so a later release can still merge it.
#pragma once

#include "controller/experiment/sweep/shard.hpp"

namespace railyard {

inline constexpr const char* shard_file_name = "shard.json";
/// The first release wrote this file instead. It is still read.
inline constexpr const char* binary_shard_file_name = "shard.bin";

struct ShardRecord {
  Shard shard;
  std::uint64_t fingerprint = 0;
  bool finished = false;
  /// Of a point's scenario only the names of the cases are stored, and of its lab only the plan of
  /// the fabric. A point without a result has only its values.
  Sweep sweep;
  std::string release = RAILYARD_VERSION;
};

/// A hash of all that shapes the results, and of nothing that depends on where the files lie. It
/// may differ between releases: `merge` only compares stored fingerprints, and never computes one.
std::uint64_t fingerprint_of(const Sweep& sweep);

std::string encode_shard(ShardRecord record);
/// Takes either kind of file. Throws InputError for one that is damaged, or of a later format.
ShardRecord decode_shard(std::string_view bytes, const std::string& file);

}  // namespace railyard
