#include "controller/analysis/predict/unpriced_faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace railyard::predict {
namespace {

/// Null if the fault can be priced.
const char* obstacle(const Fabric& fabric, const Trial& trial, const Fault& fault) {
  switch (fault.kind) {
    case FaultKind::loss:
    case FaultKind::corrupt:
    case FaultKind::blackhole:
    case FaultKind::mtu:
      return "the cost of lost packets is that of the transport's recovery";
    case FaultKind::flap:
      return "its cost is that of routing and of timeouts";
    case FaultKind::qos:
    case FaultKind::pause_storm:
      return "PFC and congestion control are not modelled";
    case FaultKind::config:
    case FaultKind::command:
      return "the model cannot tell what it does";
    case FaultKind::background:
      return "its bursts follow the lab's clock";
    default:
      break;
  }
  if (fault.jitter > Seconds{}) {
    return "jitter reorders packets, which the transport takes for loss";
  }
  if (fault.kind == FaultKind::swap && !fabric.generated &&
      std::ranges::all_of(trial.paths, &std::vector<Path>::empty)) {
    return "what a moved cable does depends on this lab's own configuration";
  }
  if (fault.at || fault.duration) {
    return "it follows the lab's clock";
  }
  if (is_transient(fault) && trial.workloads.size() > 1) {
    return "tenants do not keep their iterations in step";
  }
  const bool keeps_routes = fault.kind == FaultKind::rate || fault.kind == FaultKind::delay ||
                            fault.kind == FaultKind::straggler;
  return is_transient(fault) && !keeps_routes ? "its cost is that of routing and of timeouts"
                                              : nullptr;
}

}  // namespace

std::optional<std::string> unpriced_faults(const Fabric& fabric, const Trial& trial) {
  for (const Fault& fault : trial.faults) {
    if (const char* reason = obstacle(fabric, trial, fault)) {
      return fmt::format("{}: {}", describe(fault), reason);
    }
  }
  return trial.workloads.size() > 1 ? unpriced_congestion(fabric, INFINITY) : std::nullopt;
}

std::optional<std::string> unpriced_congestion(const Fabric& fabric, double bytes) {
  if (fabric.qos && bytes > 0) {
    return "a switch port is congested, and PFC, ECN and loss are not modelled";
  }
  if (fabric.buffer && bytes > static_cast<double>(fabric.buffer->count)) {
    return fmt::format("a switch port is congested, and loss from its {} buffer is not modelled",
                       to_string(*fabric.buffer));
  }
  return std::nullopt;
}

}  // namespace railyard::predict
