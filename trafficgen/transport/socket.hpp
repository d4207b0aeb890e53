// Each process of the traffic generator has one thread, so none of its TCP sockets may block. These
// functions make such sockets, and find the address to bind them to.
#pragma once

#include <string>

#include "common/posix/endpoint.hpp"

namespace railyard::traffic {

/// Returns an address of an interface that the filter admits (see name_filter.hpp). It prefers one
/// that is not loopback, and then one of the given family. Throws MachineError if there is none.
Endpoint interface_address(const std::string& filter, int family);

/// Makes a non-blocking TCP socket with Nagle's algorithm turned off.
Fd make_tcp_socket(int family);
/// Accepts a connection. The result is not open if none is waiting.
Fd accept_from(const Fd& listener);
void set_option(const Fd& socket, int level, int name, int value);
/// Returns how a non-blocking connection attempt ended: 0 or an error number.
int connect_result(const Fd& socket);

}  // namespace railyard::traffic
