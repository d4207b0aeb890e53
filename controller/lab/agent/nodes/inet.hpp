// Sockets on a host's port, for what the lab itself sends across its fabric.
#pragma once

#include "common/posix/endpoint.hpp"
#include "controller/model/fabric/fabric.hpp"

namespace railyard {

inline constexpr int roce_udp_port = 4791;

/// The address of a host's port, with a UDP or TCP port number.
Endpoint endpoint_of(const HostPort& host, int port = 0);

struct SocketKind {
  int type = 0;
  int protocol = 0;
};

/// Non-blocking, in the node's network, and bound to the port and its address. Empty if the port
/// has lost that address.
Fd open_on_port(const HostPort& host, pid_t node, SocketKind kind, int source_port = 0);
void set_option(const Fd& socket, int level, int option, int value);

}  // namespace railyard
