// What an operator can see of a lab. Nothing here knows about faults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "controller/fabric/fabric.hpp"

namespace railyard {

/// One direction of a cable. Routing protocols and neighbour discovery are not counted.
struct LinkCounters {
  Port from;
  Port to;
  Bytes bytes;  ///< Whole Ethernet frames.
  std::uint64_t packets = 0;
  std::uint64_t drops = 0;
};

/// Adds each row of `more`, times `sign`, to the row of `total` for the same direction.
void accumulate(std::vector<LinkCounters>& total, const std::vector<LinkCounters>& more,
                int sign = 1);

/// What the usual checks say, which can be nothing although collectives are slow.
struct Health {
  int sessions = 0;                        ///< BGP, counted at each end.
  std::vector<std::string> sessions_down;  ///< "leaf-a1: BGP session on swp5 is Idle"
  int pings = 0;
  std::vector<std::string> pings_lost;  ///< "h1:r0a to h2:r0a"
};

}  // namespace railyard
