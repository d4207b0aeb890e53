// A sweep runs a scenario at many points, each a combination of values, and can take hours.
// `railyard sweep --shard 3/8` runs the third of eight shares of it, so that eight machines can
// divide the work. The machines never talk to each other: each computes the same division, and
// takes its own share.
#pragma once

#include "controller/experiment/sweep/sweep.hpp"

namespace railyard {

inline constexpr int max_shards = 1000;

struct Shard {
  int index = 1;  ///< Shards are numbered from 1.
  int count = 1;
};

/// Parses text such as "3/8". Throws InputError if it is malformed or out of range.
Shard parse_shard(const std::string& text);
/// Returns a name such as "shard-3-of-8". Each shard writes to a subfolder of that name, so all
/// shards can be given the same output folder.
std::string shard_folder(Shard shard);

/// The cases of one point that a shard runs. A case is one run under one set of faults.
struct Portion {
  std::size_t point = 0;
  /// Indexes into the point's cases. Every portion begins with the fault-free baseline case,
  /// because slowdowns are measured against it.
  std::vector<std::size_t> cases;
};

/// Returns the shard's work, which can be empty if there are more shards than pieces of work.
/// Points that can use the same lab (emulated fabric) are next to each other, so that the lab
/// starts only once.
std::vector<Portion> portions_of(const Sweep& sweep, Shard shard);

/// Returns the point's scenario, with only the portion's cases.
Scenario scenario_of(const Sweep& sweep, const Portion& portion);

}  // namespace railyard
