#include "controller/faults/wiring.hpp"

#include <algorithm>

namespace railyard {
namespace {

bool is_host(const Fabric& fabric, const Port& port) {
  return find_node(fabric, port.node)->role == Role::host;
}

void swap_cables(const Fabric& fabric, std::vector<Cable>& cables, const Port& first,
                 const Port& second) {
  for (Cable& cable : cables) {
    for (Port* end : {&cable.a, &cable.b}) {
      if (*end == first || *end == second) {
        *end = *end == first ? second : first;
        // Two ports agree on the lower of their speeds.
        cable.rate = std::min(find_cable(fabric.cables, cable.a)->rate,
                              find_cable(fabric.cables, cable.b)->rate);
      }
    }
    if (is_host(fabric, cable.b) && !is_host(fabric, cable.a)) {
      std::swap(cable.a, cable.b);
    }
  }
}

bool in_plane(const Fabric& fabric, const Port& port, int plane) {
  return find_node(fabric, port.node)->plane == plane ||
         std::any_of(fabric.host_ports.begin(), fabric.host_ports.end(), [&](const HostPort& host) {
           return host.port == port && host.plane == plane;
         });
}

std::vector<const Cable*> cables_touched(const Fabric& fabric, const Wiring& wiring,
                                         const Fault& fault) {
  std::vector<const Cable*> cables;
  cables.reserve(fault.links.size());
  for (const Port& port : fault.links) {
    cables.push_back(find_cable(wiring.cables, port));
  }
  for (const Cable& cable : wiring.cables) {
    if (fault.kind == FaultKind::plane_down &&
        (in_plane(fabric, cable.a, fault.plane) || in_plane(fabric, cable.b, fault.plane))) {
      cables.push_back(&cable);
    }
  }
  return cables;
}

void impair(Egress& egress, const Fault& fault) {
  if (fault.kind == FaultKind::rate) {
    egress.rate = egress.rate * fault.factor;
  } else if (fault.kind == FaultKind::loss) {
    egress.loss = 1 - (1 - egress.loss) * (1 - fault.percent / 100);
  } else if (fault.kind == FaultKind::delay) {
    egress.delay += fault.time;
    egress.jitter += fault.jitter;
  }
}

}  // namespace

Wiring wiring_under(const Fabric& fabric, const std::vector<Fault>& faults) {
  Wiring wiring{fabric.cables};
  for (const Fault& fault : faults) {
    if (fault.kind == FaultKind::swap) {
      swap_cables(fabric, wiring.cables, fault.links.at(0), fault.links.at(1));
    }
  }
  for (const Cable& cable : wiring.cables) {
    wiring.egress[cable.a] = wiring.egress[cable.b] = {cable.rate, fabric.hop_latency};
  }
  for (const Fault& fault : faults) {
    for (const Cable* cable : cables_touched(fabric, wiring, fault)) {
      if (fault.kind == FaultKind::down || fault.kind == FaultKind::plane_down) {
        wiring.down.insert(cable->b);
        continue;
      }
      for (const Port& end : {cable->a, cable->b}) {
        const bool is_named = end == fault.links.front();
        if (fault.direction != (is_named ? Direction::rx : Direction::tx)) {
          impair(wiring.egress[end], fault);
        }
      }
    }
  }
  return wiring;
}

std::vector<Port> ports_touched(const Fabric& fabric, const Wiring& wiring, const Fault& fault) {
  std::vector<Port> ports;
  for (const Cable* cable : cables_touched(fabric, wiring, fault)) {
    ports.insert(ports.end(), {cable->a, cable->b});
  }
  return ports;
}

}  // namespace railyard
