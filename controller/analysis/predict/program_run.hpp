// Follows ranks through their programs, while the collectives that overlap share their links.
#pragma once

#include <functional>

#include "controller/analysis/predict/sharing.hpp"
#include "trafficgen/schedule/program.hpp"

namespace railyard::predict {

/// One phase of a collective. Beside others, all of its flows slow down together.
struct Leg {
  Seconds time{};         ///< With the fabric to itself.
  double flow_bytes = 1;  ///< Of its largest flow: a link is shared between flows, not legs.
  std::vector<std::pair<LinkId, Seconds>> busy;
};

struct Tenant {
  /// A rank with an empty list is taken to be always ready.
  const traffic::Program* program = nullptr;
  int iterations = 1;
  /// The legs must outlive the run.
  std::function<const std::vector<Leg>&(const traffic::Communicate&)> legs_of;
};

/// When each tenant ends. A collective starts when the last of its group reaches it, and ends for
/// all of them at once.
std::vector<Seconds> run_programs(const std::vector<Tenant>& tenants, std::size_t links);

}  // namespace railyard::predict
