// A lab (an emulated network) that has just been launched cannot carry traffic until its routing
// has converged. This file waits for that, and explains what is missing if it never happens.
#pragma once

#include "controller/lab/agent/nodes/routing.hpp"

namespace railyard {

/// Waits until the routing daemons run, the planned BGP sessions and routes exist, and the hosts
/// can ping each other. Returns the hosts' ports with their addresses, and adds lesser problems to
/// `warnings`. If time runs out, it throws a FabricError that names each node at fault.
std::vector<HostPort> converge(const Fabric& fabric, Nodes& nodes, Routing& routing,
                               std::vector<std::string>& warnings);

}  // namespace railyard
