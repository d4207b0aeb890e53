// Routes one phase of a collective over a network, and times it.
#pragma once

#include <map>

#include "controller/analysis/predict/network.hpp"
#include "controller/analysis/predict/program_run.hpp"
#include "controller/model/scenario/placement.hpp"
#include "trafficgen/schedule/outline.hpp"

namespace railyard::predict {

/// Why a workload has no figures.
struct Unpriced {
  std::string reason;
  bool fails = false;  ///< The model says that it cannot finish.
};

/// By connection, then by plane and queue pair.
using TracedPaths = std::map<traffic::ConnectionId, std::vector<const Path*>>;

/// What a workload's flows are routed by.
struct Routing {
  Network& network;
  const Workload& workload;
  const std::vector<Rank>& ranks;
  std::uint64_t seed = 1;     ///< Of the flow labels.
  const TracedPaths& traced;  ///< A connection that is not here takes the model's routes.
};

struct PhasePrice {
  Leg leg;
  std::size_t flows = 0;  ///< One for each queue pair, and for each scale-up connection.
  /// The most bytes that cross a switch port which needs longer than any sender does; else 0.
  double congested_bytes = 0;
};

/// `members` are the ranks of the group. Throws Unpriced where two of them are cut off.
PhasePrice price_phase(const traffic::Phase& phase, int group, const std::vector<int>& members,
                       const Routing& routing);

}  // namespace railyard::predict
