// Each rank of a workload runs a program: a list of compute times and collectives. Collectives that
// overlap in time slow each other down where they share links. This file finds when each workload
// ends, with an event simulation in which the unit is a whole phase of a collective.
#pragma once

#include <functional>

#include "controller/analysis/predict/sharing.hpp"
#include "trafficgen/schedule/program.hpp"

namespace railyard::predict {

/// A leg is one phase of a collective, in which a fixed set of ranks send to each other. When it
/// competes with other legs, all its flows slow down together.
struct Leg {
  Seconds time{};  ///< Its time on an otherwise idle network.
  /// The size of its largest flow. It is needed because links are shared fairly between flows, not
  /// between legs.
  double flow_bytes = 1;
  std::vector<std::pair<LinkId, Seconds>> busy;  ///< How long it keeps each of its links busy.
};

/// One of the workloads that run at the same time.
struct Tenant {
  /// Each rank's operations. A rank whose list is empty takes no part, so no collective waits for
  /// it.
  const traffic::Program* program = nullptr;
  int iterations = 1;
  /// Returns the phases of a collective. They must stay valid until `run_programs` returns.
  std::function<const std::vector<Leg>&(const traffic::Communicate&)> legs_of;
};

/// Returns the time at which each tenant ends. `links` is the number of links in the network. A
/// collective starts when the last rank of its group reaches it, and ends for all of them at once.
std::vector<Seconds> run_programs(const std::vector<Tenant>& tenants, std::size_t links);

}  // namespace railyard::predict
