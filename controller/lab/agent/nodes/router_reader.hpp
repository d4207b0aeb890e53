// When routing looks wrong, the diagnosis needs what an operator would read on each router: its
// running configuration, its BGP table, and what it advertises to each neighbour. This collects
// that from every node of a lab (an emulated network).
#pragma once

#include "controller/lab/agent/nodes/lab_parts.hpp"
#include "controller/model/observation/router_state.hpp"

namespace railyard {

RoutingDetail read_routers(const LabParts& lab);

}  // namespace railyard
