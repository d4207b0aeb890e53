// A rank has one thread, so none of its TCP sockets may block. These functions make such sockets.
#pragma once

#include <string>

#include "common/posix/endpoint.hpp"

namespace railyard::traffic {

/// An address of the first interface that a filter like NCCL_SOCKET_IFNAME admits, of the given
/// family if it has one. Throws MachineError if there is none.
Endpoint interface_address(const std::string& filter, int family);

/// With Nagle's algorithm off.
Fd make_tcp_socket(int family);
/// Not open if nobody is waiting.
Fd accept_from(const Fd& listener);
void set_option(const Fd& socket, int level, int name, int value);
/// How a connection attempt ended: 0 or an error number.
int connect_result(const Fd& socket);

}  // namespace railyard::traffic
