// railyard-asic models the queues of emulated switches and NICs, and needs to hold each packet
// before it leaves a port. These functions write the nftables rules that send the packets of one
// switch or host to that program through NFQUEUE. Routing protocols and neighbour discovery bypass
// the model.
#pragma once

#include <string>
#include <vector>

namespace railyard {

/// Returns the rules for one switch or host, which replace any earlier ones. They match ports by
/// name, so they still apply after a cable has been moved and its interfaces made anew.
std::string asic_rules(const std::vector<std::string>& ports, bool is_nic);
/// Returns rules that rewrite the DSCP of a host's outgoing RoCE from `planned` to `actual`, which
/// imitates a misconfigured NIC. If the two are equal, the rules end the rewriting.
std::string dscp_rules(int planned, int actual);

}  // namespace railyard
