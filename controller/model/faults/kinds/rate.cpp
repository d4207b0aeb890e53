// A cable that runs below its rate, as one does that has trained to a lower speed.
#include "controller/model/faults/kinds/parts.hpp"

namespace railyard {

template <>
FaultType declare_fault<FaultKind::rate>() {
  return {"rate",
          Needs::lab,
          link_keys({{"factor", real_number(0.001, 1), &Fault::factor, Presence::required,
                      SweepAs::amount, "The share of its rate that the cable keeps."}}),
          no_check,
          [](const Fault& fault) {
            return fmt::format("{} at {:g} of its rate", link_name(fault), fault.factor);
          },
          shape_link(
              [](const Fault& fault, Egress& egress) { egress.rate = egress.rate * fault.factor; }),
          priced,
          read_from_ports};
}

}  // namespace railyard
