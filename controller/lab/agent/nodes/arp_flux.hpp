// By default, Linux answers an ARP request for any of its addresses on any port. If a host has two
// ports in one subnet, its peers can therefore learn one port's MAC address for both IP addresses.
// That is called ARP flux. It breaks RoCE, because a NIC drops packets for another NIC's address.
#pragma once

#include <vector>

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// Returns the hosts that have two ports in one IPv4 subnet, and answer for both on either.
std::vector<std::string> hosts_with_arp_flux(const std::vector<HostPort>& ports, Nodes& nodes);

/// The lab's own pings leave from every port, and so teach each host the right MAC addresses. That
/// would hide ARP flux. If some host has it, this makes all of them ask again, as hosts do when a
/// job starts after a quiet time.
void expose_arp_flux(const std::vector<HostPort>& ports, Nodes& nodes);

}  // namespace railyard
