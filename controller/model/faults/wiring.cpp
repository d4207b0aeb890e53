#include "controller/model/faults/wiring.hpp"

#include <algorithm>

namespace railyard {
namespace {

void swap_cables(const Fabric& fabric, std::vector<Cable>& cables, const Port& first,
                 const Port& second) {
  const std::vector<std::string> names = host_names(fabric);
  const std::set<std::string_view> hosts(names.begin(), names.end());
  for (Cable& cable : cables) {
    for (Port* end : {&cable.a, &cable.b}) {
      if (*end == first || *end == second) {
        *end = *end == first ? second : first;
        // Two ports agree on the lower of their speeds.
        cable.rate = std::min(find_cable(fabric.cables, cable.a)->rate,
                              find_cable(fabric.cables, cable.b)->rate);
      }
    }
    if (hosts.contains(cable.b.node) && !hosts.contains(cable.a.node)) {
      std::swap(cable.a, cable.b);
    }
  }
}

/// What a fault takes down: all ports of some nodes, and single ports of others.
struct Outage {
  std::set<std::string_view> nodes;
  std::set<Port> ports;

  [[nodiscard]] bool covers(const Port& port) const {
    return nodes.contains(port.node) || ports.contains(port);
  }
};

Outage outage_of(const Fabric& fabric, const Fault& fault) {
  Outage outage;
  if (fault.kind == FaultKind::switch_down) {
    outage.nodes.insert(fault.node);
  } else if (fault.kind == FaultKind::plane_down) {
    for (const Node& node : fabric.nodes) {
      if (node.plane == fault.plane) {
        outage.nodes.insert(node.name);
      }
    }
    for (const HostPort& host : fabric.host_ports) {
      if (host.plane == fault.plane) {
        outage.ports.insert(host.port);
      }
    }
  }
  return outage;
}

std::vector<const Cable*> cables_touched(const Fabric& fabric, const Wiring& wiring,
                                         const Fault& fault) {
  std::vector<const Cable*> cables;
  cables.reserve(fault.links.size());
  for (const Port& port : fault.links) {
    cables.push_back(find_cable(wiring.cables, port));
  }
  const Outage outage = outage_of(fabric, fault);
  for (const Cable& cable : wiring.cables) {
    if (outage.covers(cable.a) || outage.covers(cable.b) ||
        (fault.kind == FaultKind::qos &&
         (cable.a.node == fault.node || cable.b.node == fault.node))) {
      cables.push_back(&cable);
    }
  }
  return cables;
}

void impair(Wiring& wiring, const Port& port, const Fault& fault) {
  Egress& egress = wiring.egress[port];
  if (fault.kind == FaultKind::rate) {
    egress.rate = egress.rate * fault.factor;
  } else if (fault.kind == FaultKind::loss || fault.kind == FaultKind::corrupt) {
    const double more = (1 - egress.loss) * fault.percent / 100;
    egress.loss += more;
    egress.corrupt += fault.kind == FaultKind::corrupt ? more : 0;
  } else if (fault.kind == FaultKind::blackhole) {
    egress.loss = 1;
  } else if (fault.kind == FaultKind::delay) {
    egress.delay += fault.time;
    egress.jitter += fault.jitter;
  } else if (fault.kind == FaultKind::mtu) {
    wiring.mtu[port] = static_cast<int>(fault.size.count);
  } else if (fault.kind == FaultKind::pause_storm && port == fault.links.front()) {
    wiring.storming.insert(port);
  }
}

}  // namespace

Wiring wiring_under(const Fabric& fabric, const std::vector<Fault>& faults) {
  Wiring wiring{.cables = fabric.cables, .qos = fabric.qos};
  for (const Fault& fault : faults) {
    if (fault.kind == FaultKind::swap) {
      swap_cables(fabric, wiring.cables, fault.links.at(0), fault.links.at(1));
    }
  }
  for (const Cable& cable : wiring.cables) {
    wiring.egress[cable.a] = wiring.egress[cable.b] = {cable.rate, fabric.hop_latency};
  }
  for (const Fault& fault : faults) {
    if (fault.kind == FaultKind::qos) {
      wiring.qos.value().nodes[fault.node] = fault.profile.value();
    }
    for (const Cable* cable : cables_touched(fabric, wiring, fault)) {
      if (fault.kind == FaultKind::down || fault.kind == FaultKind::plane_down ||
          fault.kind == FaultKind::switch_down) {
        wiring.down.insert(cable->b);
      }
      for (const Port& end : {cable->a, cable->b}) {
        if (degrades_cable(fault.kind) &&
            fault.direction != (end == fault.links.front() ? Direction::rx : Direction::tx)) {
          impair(wiring, end, fault);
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
