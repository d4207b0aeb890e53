// A sweep (many runs of one scenario) can be divided into shards, which run on separate machines.
// Each shard leaves one file, shard.json, with all that `railyard merge` needs: which share of
// which sweep it is, and its results in the form of result.json. The file has a format number, so
// that a later release can still merge it.
#pragma once

#include "controller/experiment/sweep/shard.hpp"

namespace railyard {

inline constexpr const char* shard_file_name = "shard.json";
/// Release 0.1.0 wrote a binary file of this name instead, which can still be read.
inline constexpr const char* binary_shard_file_name = "shard.bin";

struct ShardRecord {
  Shard shard;
  std::uint64_t fingerprint = 0;
  bool finished = false;
  /// The file stores only some members of the Sweep. For every point (one combination of the varied
  /// values), it stores those values. For a point that this shard ran, it also stores the result,
  /// the names of the cases (the sets of faults), and the network's nodes and cables.
  Sweep sweep;
  std::string release = RAILYARD_VERSION;
};

/// Returns a hash of all the inputs that shape the results, by which `merge` tells that shards are
/// of one sweep. It does not depend on the paths of files. It may differ between releases, which is
/// safe because `merge` only compares stored fingerprints, and never computes one.
std::uint64_t fingerprint_of(const Sweep& sweep);

std::string encode_shard(ShardRecord record);
/// Reads the content of a shard.json or a shard.bin; `file` is its name, for messages. Throws
/// InputError if it is damaged, or has a format that this release does not know.
ShardRecord decode_shard(std::string_view bytes, const std::string& file);

}  // namespace railyard
