// Puts a sweep's shards together again.
#pragma once

#include "controller/experiment/sweep/shard_file.hpp"

namespace railyard {

struct FoundShard {
  std::string folder;
  ShardRecord record;
};

/// Each of `paths` is a shard's file, or a folder with shards up to three folders below it.
std::vector<FoundShard> read_shards(const Names& paths);

/// The sweep as one machine would have left it. Throws an InputError that names every shard that is
/// missing, repeated, unfinished or of another sweep.
Sweep merge_shards(std::vector<FoundShard> shards);

}  // namespace railyard
