// Each rank (process) of a job starts out knowing only about itself. To lay out a collective and
// choose transports, it must know where all the other ranks run. The roster is that list, indexed
// by rank, and every rank gets the same copy.
#pragma once

#include <string>
#include <vector>

#include "trafficgen/runtime/rendezvous.hpp"
#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

struct RankInfo {
  std::string name;
  std::string host;
  /// Identifies the kernel that the rank runs on. Ranks with the same value share a clock.
  std::string machine;
  int process = 0;
  /// The rank's index among the ranks of its machine.
  int local_rank = 0;
  /// Where the rank's GPU is in the cluster.
  Seat seat;
};

using Roster = std::vector<RankInfo>;

/// Sends this rank's entry, and returns the whole roster. Every rank must call it.
Roster exchange_roster(Rendezvous& rendezvous, const Options& options);

}  // namespace railyard::traffic
