// The switches of AI clusters cut through: they begin to forward a frame as soon as its header has
// arrived. So a frame's time on the wire counts once on its whole path, and not once at each hop.
// Both kinds of emulated port, and the planner, follow the rule that is given here.
#pragma once

#include <set>

#include "controller/model/faults/wiring.hpp"

namespace railyard {

/// Returns the sending ports whose far end waits for a frame's last bit. A host always does. A
/// switch does if the cable is slower than the fastest host port, because it could otherwise finish
/// sending a frame before it had received all of it.
std::set<Port> ports_received_whole(const Fabric& fabric, const Wiring& wiring);

}  // namespace railyard
