// Divides a sweep among machines that never talk to each other: each works out its own share.
#pragma once

#include "controller/experiment/sweep/sweep.hpp"

namespace railyard {

inline constexpr int max_shards = 1000;

struct Shard {
  int index = 1;  ///< From 1.
  int count = 1;
};

/// "3/8". Throws InputError.
Shard parse_shard(const std::string& text);
/// "shard-3-of-8", so that all shards can be given one output folder.
std::string shard_folder(Shard shard);

/// The cases of one point that a shard runs.
struct Portion {
  std::size_t point = 0;
  /// Indexes into the point's cases. The baseline is first in every portion, as slowdowns need it.
  std::vector<std::size_t> cases;
};

/// Points that share a lab are next to each other. Empty if other shards leave nothing to do.
std::vector<Portion> portions_of(const Sweep& sweep, Shard shard);

/// The point's scenario, with only the portion's cases.
Scenario scenario_of(const Sweep& sweep, const Portion& portion);

}  // namespace railyard
