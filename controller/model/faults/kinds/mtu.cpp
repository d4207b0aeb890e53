// A port whose MTU is lower than the rest of the fabric expects, so that large frames are lost.
#include "controller/model/faults/kinds/parts.hpp"

namespace railyard {
namespace {

std::optional<Objection> check_mtu(const Fault& fault, const Fabric* fabric) {
  const int own = find_cable(fabric->cables, fault.links.front())->mtu;
  if (fault.size.count >= static_cast<std::uint64_t>(own)) {
    return Objection{
        "bytes",
        fmt::format("the cable's MTU is {}, so this would restrict nothing; give a smaller one",
                    own)};
  }
  return {};
}

void lower_mtu(const Fabric& /*fabric*/, const Fault& fault, Wiring& wiring) {
  for (const Port& end : sending_ends(wiring, fault)) {
    wiring.mtu[end] = static_cast<int>(fault.size.count);
  }
}

}  // namespace

template <>
FaultType declare_fault<FaultKind::mtu>() {
  return {"mtu",
          Needs::lab,
          link_keys({{"bytes", byte_size({min_mtu}, {max_mtu}), &Fault::size, Presence::required,
                      SweepAs::bare, "The MTU: at least 1280, and below the cable's own."}}),
          check_mtu,
          [](const Fault& fault) {
            return fmt::format("{} at MTU {}", link_name(fault), fault.size.count);
          },
          {FaultTarget::link, CableChange::restricted, lower_mtu, AgentAction::none},
          unpriced_loss,
          read_from_ports};
}

}  // namespace railyard
