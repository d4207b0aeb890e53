// A rank that enters each iteration late, as one with a slow GPU does. The fabric is untouched: the
// agent tells the rank to wait, and the planner adds the wait to the rank's program.
#include "controller/model/fabric/clos.hpp"
#include "controller/model/faults/kinds/parts.hpp"

namespace railyard {

template <>
FaultType declare_fault<FaultKind::straggler>() {
  return {"straggler",
          Needs::lab,
          {{"rank", whole_number(0, max_gpus - 1), &Fault::rank, Presence::required, SweepAs::bare,
            "The rank that enters each iteration late."},
           delay_key("How late the rank is, in fabric time.")},
          check_delay,
          [](const Fault& fault) {
            return fmt::format("rank {} starts {} late", fault.rank, fault.time);
          },
          leave_cables(FaultTarget::rank, AgentAction::none),
          priced,
          {ReadBack::From::rank_clock, kernel_refused}};
}

}  // namespace railyard
