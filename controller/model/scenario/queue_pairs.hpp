// ECMP picks a path for each RDMA queue pair by hashing its addresses and UDP source port. This
// lists the queue pairs that a workload's ranks will open across the fabric, with their source
// ports, so that their paths can be worked out without running the workload.
#pragma once

#include "controller/model/scenario/placement.hpp"
#include "trafficgen/schedule/flow_label.hpp"

namespace railyard {

/// A queue pair, in the direction that carries its data.
struct QueuePair {
  traffic::ConnectionId connection;
  int plane = 0;
  /// Its index among the queue pairs that join the same two ranks in the same plane (one of the
  /// fabric's parallel networks).
  int number = 0;
  Port from;
  Port to;
  int source_port = 0;
  int return_port = 0;  ///< The source port of the acknowledgements and credits that come back.
};

std::vector<QueuePair> queue_pairs(const Fabric& fabric, const Workload& workload);

}  // namespace railyard
