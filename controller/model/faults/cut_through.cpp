#include "controller/model/faults/cut_through.hpp"

#include <algorithm>
#include <string_view>

namespace railyard {

std::set<Port> ports_received_whole(const Fabric& fabric, const Wiring& wiring) {
  std::set<std::string_view> hosts;
  for (const Node& node : fabric.nodes) {
    if (node.role == Role::host) {
      hosts.insert(node.name);
    }
  }
  BitRate fastest_host;
  for (const Cable& cable : wiring.cables) {
    if (hosts.contains(cable.a.node) || hosts.contains(cable.b.node)) {
      fastest_host = std::max(fastest_host, cable.rate);
    }
  }
  std::set<Port> senders;
  for (const Cable& cable : wiring.cables) {
    for (const Port& port : {cable.a, cable.b}) {
      if (hosts.contains(far_end(cable, port).node) || wiring.egress.at(port).rate < fastest_host) {
        senders.insert(port);
      }
    }
  }
  return senders;
}

}  // namespace railyard
