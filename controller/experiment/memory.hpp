// The memory that workloads need in a lab.
#pragma once

#include "controller/model/scenario/scenario.hpp"

namespace railyard {

/// For the ranks' buffers and the packets in flight.
Bytes memory_for(const Fabric& fabric, const Workload& workload);
Bytes memory_for(const Fabric& fabric, const Scenario& scenario);

}  // namespace railyard
