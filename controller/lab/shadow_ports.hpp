// Soft-RoCE works only in the initial network namespace. So each host port gets a shadow there: a
// veth with the port's address and the RDMA device, whose packets the node forwards to and from the
// real port. Policy rules do all the steering, so the main and local tables keep no trace of it.
#pragma once

#include "controller/lab/nodes.hpp"
#include "controller/protocol/messages.hpp"

namespace railyard {

std::vector<RdmaPort> attach_shadow_ports(const std::string& lab,
                                          const std::vector<HostPort>& ports, Nodes& nodes);

/// Finds them by name, so it also cleans up after a process that was killed.
void remove_shadow_ports(const std::string& lab);

}  // namespace railyard
