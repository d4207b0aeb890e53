// Soft-RoCE works only in the initial network namespace. So each host port gets a shadow there: a
// veth with the port's address and the RDMA device, whose packets the node forwards to and from the
// real port. Policy rules do all the steering, so the main and local tables keep no trace of it.
#pragma once

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/lab/protocol/messages.hpp"

namespace railyard {

struct Shadow {
  RdmaPort rdma;
  pid_t node = 0;
  std::string outer;  ///< The veth's end in the initial namespace.
  std::string inner;
  std::string outer_mac;
  std::string inner_mac;
  std::uint32_t outbound_table = 0;
  std::uint32_t inbound_table = 0;
};

std::vector<Shadow> attach_shadow_ports(const std::string& lab, const std::vector<HostPort>& ports,
                                        Nodes& nodes);

/// Copies routes that a host has learned since, as from a new neighbour after recabling.
void follow_routes(const std::vector<Shadow>& shadows, Nodes& nodes);
/// A NIC's path MTU follows its port's MTU.
void follow_mtus(const std::vector<Shadow>& shadows, const std::map<Port, int>& lowered);

/// Finds them by name, so it also cleans up after a process that was killed.
void remove_shadow_ports(const std::string& lab);

}  // namespace railyard
