// Pings between host ports, all at once and without starting a process.
#pragma once

#include <set>

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard {

/// Indexes of a sending and a receiving port.
using PortPair = std::pair<std::size_t, std::size_t>;

/// Ports of two hosts in one plane: all such pairs, or in a large plane those at 1, 2, 4... apart.
std::set<PortPair> pairs_to_test(const std::vector<HostPort>& ports);

/// Fills in the pings of `health`. Each port pings the other hosts' ports in its plane: all of them
/// in a small lab, and otherwise those at doubling distances. This also resolves neighbours, so
/// that no workload has to wait for ARP.
void ping_hosts(const std::vector<HostPort>& ports, const Nodes& nodes, Seconds patience,
                Health& health);

}  // namespace railyard
