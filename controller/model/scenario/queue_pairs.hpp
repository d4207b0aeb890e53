// The queue pairs that a workload's ranks will open across the fabric.
#pragma once

#include "controller/model/scenario/placement.hpp"
#include "trafficgen/schedule/flow_label.hpp"

namespace railyard {

/// The direction that carries data.
struct QueuePair {
  traffic::ConnectionId connection;
  int plane = 0;
  int number = 0;  ///< Among those of its connection and plane.
  Port from;
  Port to;
  int source_port = 0;
};

std::vector<QueuePair> queue_pairs(const Fabric& fabric, const Workload& workload);

}  // namespace railyard
