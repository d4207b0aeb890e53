// Decides when a new lab is ready.
#pragma once

#include "controller/lab/agent/nodes/routing.hpp"

namespace railyard {

/// Waits for every daemon, planned session and route, and gives the hosts' ports with their
/// addresses. Throws FabricError, naming the node and what is at fault there.
std::vector<HostPort> converge(const Fabric& fabric, Nodes& nodes, Routing& routing,
                               std::vector<std::string>& warnings);

}  // namespace railyard
