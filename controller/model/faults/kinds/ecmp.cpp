// An ECMP hash that spreads flows badly: it ignores their ports, or several switches share its
// seed. The planner prices this by hashing in the same way; see analysis/predict/network.cpp.
#include "controller/model/faults/kinds/parts.hpp"

namespace railyard {
namespace {

std::optional<Objection> check_hashing(const Fault& fault, const Fabric* /*fabric*/) {
  if (!fault.hash && !fault.hash_seed) {
    return Objection{"kind", R"(the fault changes nothing; add hash = "addresses", or a seed)"};
  }
  return {};
}

std::string describe_hashing(const Fault& fault) {
  return fmt::format("ECMP on {} {}{}{}", fault.node.empty() ? "every switch" : fault.node,
                     fault.hash ? "ignores ports" : "",
                     fault.hash && fault.hash_seed ? " and " : "",
                     fault.hash_seed ? fmt::format("has seed {}", *fault.hash_seed) : "");
}

}  // namespace

template <>
FaultType declare_fault<FaultKind::ecmp>() {
  return {"ecmp",
          Needs::lab,
          {node_key(ValueType::switch_node, Presence::optional,
                    "The switch whose hash changes. Default: every switch."),
           {"hash", one_of("hash", {"addresses"}), &Fault::hash, Presence::optional, SweepAs::bare,
            "The hash takes only the addresses, and ignores the ports."},
           {"seed", whole_number(1, INT32_MAX), &Fault::hash_seed, Presence::optional,
            SweepAs::qualified, "The seed of the hash."}},
          check_hashing,
          describe_hashing,
          leave_cables(FaultTarget::node, AgentAction::change_hash),
          priced_if_lasting,
          {ReadBack::From::agent_action, kernel_refused}};
}

}  // namespace railyard
