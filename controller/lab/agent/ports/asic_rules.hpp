// The nftables rules that hand a node's packets to the model.
#pragma once

#include <string>
#include <vector>

namespace railyard {

/// Replaces those of an earlier lab. Ports are matched by name, so the rules outlive recabling.
std::string asic_rules(const std::vector<std::string>& ports, bool is_nic);
/// Makes a NIC send with another DSCP the RoCE that its ranks give the planned one.
std::string dscp_rules(int planned, int actual);

}  // namespace railyard
