// Makes the lab's veths and their shaping match a Wiring, and reads them back.
#pragma once

#include "controller/lab/agent/ports/port_settings.hpp"
#include "controller/lab/agent/ports/shaper.hpp"
#include "controller/model/faults/wiring.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard {

class PatchPanel {
 public:
  /// The lab is cabled as planned. Unless `shaped`, ports get no qdiscs and count nothing.
  PatchPanel(const Fabric& fabric, Nodes& nodes, bool shaped);

  /// Changes only what differs. True if a carrier changed, so that routing has to follow.
  bool rewire(Wiring wanted, std::uint64_t seed);
  [[nodiscard]] const Wiring& wiring() const { return wiring_; }
  /// Whether the kernel shows these ports with the peer, carrier, MTU and shaping of the wiring.
  bool confirm(const std::vector<Port>& ports);

  /// Since the start, for every cable that has existed.
  std::vector<LinkCounters> counters();
  /// Waits until no port holds a packet, so that one workload cannot delay the next.
  void drain();
  bool holds_packets() { return shaper_ && shaper_->holds_packets(); }

  /// Set while other traffic may keep queues from ever emptying, to cut `drain` short.
  bool never_quiet = false;

 private:
  std::vector<LinkCounters> counters_of(const std::vector<Cable>& cables);
  void recable(const std::vector<Cable>& removed, const std::vector<Cable>& added);
  void set_mtus(const std::map<Port, int>& lowered);

  Nodes& nodes_;
  std::unique_ptr<Shaper> shaper_;  ///< Null unless the lab is shaped.
  Wiring wiring_;
  std::map<Port, int> usual_mtus_;  ///< Of ports whose MTU is lowered.
  std::map<Port, PortSettings> before_down_;
  std::vector<LinkCounters> unplugged_;
};

}  // namespace railyard
