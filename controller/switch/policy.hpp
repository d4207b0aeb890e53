// A QoS profile as the tables that a port looks into for each packet.
#pragma once

#include <array>

#include "controller/model/fabric/qos.hpp"

namespace railyard::asic {

struct QueuePolicy {
  bool strict = false;
  double weight = 1;
  bool lossless = false;
  bool marks = false;
};

struct Policy {
  explicit Policy(const QosProfile& profile = {});

  std::array<std::size_t, 64> priority_of{};  ///< By DSCP.
  std::array<QueuePolicy, priority_count> queues;
};

/// WRED: none up to `kmin`, a line to `pmax` at `kmax`, and all above it.
double marking_probability(const Ecn& ecn, Bytes depth);

}  // namespace railyard::asic
