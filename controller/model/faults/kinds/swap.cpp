// A miswire: two ports have each other's cable.
#include "controller/model/faults/kinds/parts.hpp"

namespace railyard {
namespace {

void swap_cables(const Fabric& fabric, const Fault& fault, Wiring& wiring) {
  const Port& first = fault.links.at(0);
  const Port& second = fault.links.at(1);
  const std::vector<std::string> names = host_names(fabric);
  const std::set<std::string_view> hosts(names.begin(), names.end());
  for (Cable& cable : wiring.cables) {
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

}  // namespace

template <>
FaultType declare_fault<FaultKind::swap>() {
  return {"swap",
          Needs::lab,
          {{"links", Values<std::vector<Port>>{{ValueType::link_pair}}, &Fault::links,
            Presence::required, SweepAs::bare,
            "The two ports that exchange their cables, each as NODE:PORT."}},
          no_check,
          [](const Fault& fault) {
            return fmt::format("cables of {} and {} swapped", link_name(fault), fault.links.at(1));
          },
          {FaultTarget::link_pair, CableChange::moved, swap_cables, AgentAction::none},
          priced_if_lasting,
          read_from_ports};
}

}  // namespace railyard
