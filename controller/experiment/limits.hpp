// Timeouts and memory that a workload needs in a lab.
#pragma once

#include "controller/faults/wiring.hpp"

namespace railyard {

struct Timeouts {
  int exponent = 0;            ///< The verbs timeout: 4.096 us * 2^exponent.
  Seconds without_progress{};  ///< In lab time, as is the next.
  Seconds iteration{};
};

/// rxe retransmits whenever a packet outlasts its timeout in a queue, lost or not. So the default
/// is the smallest one above twice the time that the fullest queue takes to drain, in any of the
/// wirings.
Timeouts timeouts_for(const Fabric& fabric, const std::vector<Wiring>& wirings,
                      const Workload& workload);

/// For the ranks' buffers and the packets in flight.
Bytes memory_for(const Fabric& fabric, const Workload& workload);
Bytes memory_for(const Fabric& fabric, const Scenario& scenario);

}  // namespace railyard
