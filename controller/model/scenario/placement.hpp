// Which GPU is which rank.
#pragma once

#include <vector>

#include "controller/model/scenario/scenario.hpp"
#include "trafficgen/schedule/schedule.hpp"

namespace railyard {

struct Rank {
  std::string host;
  int gpu = 0;                     ///< Counted over the whole fabric, by host and then by rail.
  std::vector<std::size_t> ports;  ///< Indexes into Fabric::host_ports, by plane.
  traffic::Seat seat;
};

/// "h3/r0", or just "h3" where hosts have one rail.
std::string rank_name(const Fabric& fabric, const Rank& rank);

/// In rank order, which is ring order. A script takes the first ranks, as many as it needs.
std::vector<Rank> place_ranks(const Fabric& fabric, const Workload& workload);

}  // namespace railyard
