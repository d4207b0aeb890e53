// Faults of a lossless fabric: a node with the wrong QoS profile, and a port that never stops
// sending PFC pause frames.
#include "controller/model/faults/kinds/parts.hpp"

namespace railyard {
namespace {

constexpr Pricing unpriced_pfc = unpriced("PFC and congestion control are not modelled");

void replace_profile(const Fabric& /*fabric*/, const Fault& fault, Wiring& wiring) {
  wiring.qos.value().nodes[fault.node] = fault.profile.value();
}

void start_storm(const Fabric& /*fabric*/, const Fault& fault, Wiring& wiring) {
  wiring.storming.insert(fault.links.front());
}

}  // namespace

template <>
FaultType declare_fault<FaultKind::qos>() {
  return {"qos",
          Needs::lab_with_qos,
          {node_key(ValueType::node, Presence::required, "The node that has the other profile."),
           {"profile", Values<QosProfile>{{ValueType::qos_profile}}, &Fault::profile,
            Presence::required, SweepAs::bare,
            "The path of the other QoS profile, relative to the scenario. A result keeps only its "
            "name."}},
          no_check,
          [](const Fault& fault) {
            return fmt::format("{} has the QoS profile {}", fault.node, fault.profile.value().name);
          },
          {FaultTarget::node, CableChange::none, replace_profile, AgentAction::none},
          unpriced_pfc,
          read_from_ports};
}

template <>
FaultType declare_fault<FaultKind::pause_storm>() {
  return {"pause_storm",
          Needs::lab_with_qos,
          {key_named(link_keys({}), "link")},
          no_check,
          [](const Fault& fault) { return link_name(fault) + " sends pause frames without end"; },
          {FaultTarget::link, CableChange::shaped, start_storm, AgentAction::none},
          unpriced_pfc,
          read_from_ports};
}

}  // namespace railyard
