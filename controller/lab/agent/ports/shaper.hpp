// What makes ports keep their rate, and counts what they send. There are two kinds.
#pragma once

#include <memory>

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/model/faults/wiring.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard {

/// Every call throws MachineError if shaping has stopped.
class Shaper {
 public:
  virtual ~Shaper() = default;

  /// Changes only what differs. The first call sets up every port.
  virtual void apply(const Wiring& wiring, std::uint64_t seed) = 0;
  /// The port's interface is about to be deleted; `apply` will meet a new one of that name.
  virtual void unplug(const Port& port) = 0;
  /// Reads back whether these ports are as the last `apply` asked.
  virtual bool confirm(const std::vector<Port>& ports) = 0;
  /// Of each port since its interface was made; `to` is left empty. It is read several times a
  /// second while workloads are timed, so it must be cheap.
  virtual std::map<Port, LinkCounters> counters() = 0;
  /// Whether any packet is still queued or on a cable.
  virtual bool holds_packets() = 0;
};

/// Kernel qdiscs: drop-tail, on any kind of node.
std::unique_ptr<Shaper> make_tc_shaper(const Fabric& fabric, Nodes& nodes);
/// A model of shared buffers, priorities, ECN, PFC and DCQCN, for a fabric with a QoS profile.
std::unique_ptr<Shaper> make_asic_shaper(const Fabric& fabric, Nodes& nodes);

}  // namespace railyard
