// Each emulated host is a network namespace (a node), but Soft-RoCE, the kernel's software RDMA
// NIC, works only in the initial namespace. So each host port gets a shadow there: one end of a
// veth pair, which has the port's address and carries the RDMA device. The other end is in the
// node, which forwards RoCE packets between it and the real port. Policy rules do all the steering,
// so the main and local routing tables show no trace of the shadow.
#pragma once

#include "controller/lab/agent/nodes/nodes.hpp"
#include "controller/lab/protocol/messages.hpp"

namespace railyard {

struct Shadow {
  RdmaPort rdma;
  pid_t node = 0;     ///< A process in the host's namespace.
  std::string outer;  ///< The name of the veth's end in the initial namespace.
  std::string inner;  ///< The name of its end in the node.
  std::string outer_mac;
  std::string inner_mac;
  std::uint32_t outbound_table = 0;  ///< The routing table for packets that the RDMA device sends.
  std::uint32_t inbound_table = 0;   ///< The routing table for packets to the RDMA device.
};

/// Makes a shadow with an RDMA device for each port, in order. `lab` is the name of the emulated
/// network, from which the interfaces and devices are named.
std::vector<Shadow> attach_shadow_ports(const std::string& lab, const std::vector<HostPort>& ports,
                                        Nodes& nodes);

/// Copies into each outbound table the routes that its host has learned since the shadow was made,
/// for example from a new neighbour after a cable was moved.
void follow_routes(const std::vector<Shadow>& shadows, Nodes& nodes);
/// `lowered` has the MTU of each port on which a fault has reduced it. This gives those ports'
/// shadows the same MTU, and all other shadows their original one. An RDMA device's path MTU
/// follows from its shadow's MTU.
void follow_mtus(const std::vector<Shadow>& shadows, const std::map<Port, int>& lowered);

/// Removes a lab's shadows and their rules. It finds them by name, so it also cleans up after a
/// process that was killed.
void remove_shadow_ports(const std::string& lab);

}  // namespace railyard
