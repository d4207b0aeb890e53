// The state of every cable under a set of faults. A lab is moved from one such state to another,
// so faults can overlap and end in any order, and healing is a move to the state without them.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "controller/model/faults/fault.hpp"

namespace railyard {

/// What happens to the packets that leave by one port, in fabric time.
struct Egress {
  BitRate rate;
  Seconds delay{};
  Seconds jitter{};
  double loss = 0;  ///< A share, from 0 to 1.
  /// The part of `loss` that reaches the far end damaged, and fails its frame check there.
  double corrupt = 0;
  bool operator==(const Egress&) const = default;
};

struct Wiring {
  std::vector<Cable> cables;  ///< As they are really plugged in.
  /// One end of each dead cable, a switch's where there is one. The other end loses its carrier.
  std::set<Port> down;
  std::map<Port, Egress> egress;
  std::map<Port, int> mtu;  ///< Only where a fault lowers it.
  std::optional<FabricQos> qos;
  std::set<Port> storming;  ///< Ports that send pause frames without end.
};

/// Swaps come first, so the other faults strike whichever cable is then in the named port.
Wiring wiring_under(const Fabric& fabric, const std::vector<Fault>& faults);

/// The cables that the fault names, or those of its node or its plane. They point into `wiring`.
std::vector<const Cable*> cables_touched(const Fabric& fabric, const Wiring& wiring,
                                         const Fault& fault);
/// Both ends of each of the cables that the fault touches.
std::vector<Port> ports_touched(const Fabric& fabric, const Wiring& wiring, const Fault& fault);

}  // namespace railyard
