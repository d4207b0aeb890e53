// Each shard of a sweep ran on its own machine. Merging checks that the shards make one whole
// sweep, and puts their results together.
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
