// Who is in the job, and where each rank sits.
#pragma once

#include <string>
#include <vector>

#include "trafficgen/runtime/rendezvous.hpp"
#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

struct RankInfo {
  std::string name;
  std::string host;
  std::string machine;  ///< Equal for ranks that share a kernel, and so a clock.
  int process = 0;
  int local_rank = 0;
  Seat seat;
};

using Roster = std::vector<RankInfo>;

/// Every rank calls it, and gets everyone's entry.
Roster exchange_roster(Rendezvous& rendezvous, const Options& options);

}  // namespace railyard::traffic
