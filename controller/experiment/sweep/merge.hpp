// A sweep (many runs of one scenario) can be divided into shards, each of which runs on its own
// machine. `railyard merge` uses these functions to check that the shards make one whole sweep, and
// to put their results together.
#pragma once

#include "controller/experiment/sweep/shard_file.hpp"

namespace railyard {

struct FoundShard {
  std::string folder;
  ShardRecord record;
};

/// Reads the shards' files. Each of `paths` is such a file, or a folder that is searched for them
/// to a depth of three subfolders.
std::vector<FoundShard> read_shards(const Names& paths);

/// Returns the sweep as if one machine had run all of it. Throws an InputError that names every
/// shard that is missing, repeated, unfinished or of another sweep.
Sweep merge_shards(std::vector<FoundShard> shards);

}  // namespace railyard
