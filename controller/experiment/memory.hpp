// Every process of a workload runs on the one machine that emulates the network, so a large
// workload can exhaust its memory. These estimates size the lab's virtual machine, and let a
// workload that cannot fit be refused before it starts.
#pragma once

#include "controller/model/scenario/scenario.hpp"

namespace railyard {

/// Estimates the memory for the workload's processes, their buffers and their packets in flight.
Bytes memory_for(const Fabric& fabric, const Workload& workload);
/// Returns the largest estimate for any group of the scenario's workloads that run at the same
/// time.
Bytes memory_for(const Fabric& fabric, const Scenario& scenario);

}  // namespace railyard
