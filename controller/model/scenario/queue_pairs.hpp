// ECMP picks a path for each RDMA queue pair by hashing its addresses and UDP source port. This
// lists the queue pairs that a workload's ranks will open across the fabric, with those ports, so
// that their paths can be worked out without running it.
#pragma once

#include "controller/model/scenario/placement.hpp"
#include "trafficgen/schedule/flow_label.hpp"

namespace railyard {

/// A queue pair, in the direction that carries its data.
struct QueuePair {
  traffic::ConnectionId connection;
  int plane = 0;
  int number = 0;  ///< Its index among the queue pairs of the same connection and plane.
  Port from;
  Port to;
  int source_port = 0;
};

std::vector<QueuePair> queue_pairs(const Fabric& fabric, const Workload& workload);

}  // namespace railyard
