// The cables of an emulated network are veth pairs, which pass packets as fast as the CPU allows. A
// shaper gives each port its rate, delay and loss, and counts what it sends. There are two
// implementations: the kernel's qdiscs, and a model of a switch ASIC.
#pragma once

#include <memory>

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/model/faults/wiring.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard {

/// Every method throws MachineError if shaping has stopped, as when the model's process has died.
class Shaper {
 public:
  virtual ~Shaper() = default;

  /// Gives each port the rate, delay and loss that `wiring` lists for it, changing only what
  /// differs from the previous call. `seed` drives random choices such as which packets are lost.
  virtual void apply(const Wiring& wiring, std::uint64_t seed) = 0;
  /// Announces a wiring that may be applied while packets are queued. The next `apply` prepares the
  /// ports for it, so that the change loses none of them.
  virtual void foresee(const Wiring& /*wiring*/) {}
  /// Announces that the port's interface is about to be deleted. The next `apply` sets up the new
  /// interface of that name.
  virtual void unplug(const Port& port) = 0;
  /// Reads these ports' settings back, and returns true if they are what the last `apply` asked
  /// for.
  virtual bool confirm(const std::vector<Port>& ports) = 0;
  /// Returns each port's counters since its interface was made, with LinkCounters::to, the name of
  /// the far end, left empty. It is called several times a second while workloads are timed, so it
  /// must be cheap.
  virtual std::map<Port, LinkCounters> counters() = 0;
  /// Returns true if any packet is still queued or on a cable.
  virtual bool holds_packets() = 0;
};

/// Makes a shaper from the kernel's qdiscs, whose queues simply drop packets when they are full.
std::unique_ptr<Shaper> make_tc_shaper(const Fabric& fabric, Nodes& nodes);
/// Makes a shaper that models shared buffers, priorities, ECN, PFC and DCQCN. `fabric`, the
/// network's plan, must have a QoS profile, which holds the settings for those.
std::unique_ptr<Shaper> make_asic_shaper(const Fabric& fabric, Nodes& nodes);

}  // namespace railyard
