// Pings between host ports, all at once and without starting a process.
#pragma once

#include "controller/lab/nodes.hpp"
#include "controller/observation/observation.hpp"

namespace railyard {

/// Fills in the pings of `health`. Each port pings the other hosts' ports in its plane: all of them
/// in a small lab, and otherwise those at doubling distances. This also resolves neighbours, so
/// that no workload has to wait for ARP.
void ping_hosts(const std::vector<HostPort>& ports, const Nodes& nodes, Seconds patience,
                Health& health);

}  // namespace railyard
