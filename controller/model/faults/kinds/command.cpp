// A fault on real machines, which the user's own commands cause and end.
#include "common/text.hpp"
#include "controller/model/faults/kinds/parts.hpp"

namespace railyard {

template <>
FaultType declare_fault<FaultKind::command>() {
  const Values<Names> words{{ValueType::command}};
  return {"command",
          Needs::hardware,
          {{"apply", words, &Fault::apply, Presence::required, SweepAs::qualified,
            "The command that causes the fault. No shell runs it."},
           {"heal", words, &Fault::heal, Presence::required, SweepAs::qualified,
            "The command that ends the fault. No shell runs it."}},
          no_check,
          [](const Fault& fault) { return fmt::format("command \"{}\"", join(fault.apply, " ")); },
          leave_cables(FaultTarget::unknown, AgentAction::none),
          unpriced_opaque,
          {ReadBack::From::exit_status, "its command failed"}};
}

}  // namespace railyard
