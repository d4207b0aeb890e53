// Reads a socket's datagrams, many to a system call.
#pragma once

#include <sys/socket.h>

#include <functional>
#include <string_view>

#include "controller/system/fd.hpp"

namespace railyard::datapath {

/// Non-blocking, and with a buffer so large that no burst overflows it.
Fd open_roomy_socket(int family, int protocol);

using DatagramHandler = std::function<void(std::string_view data, const sockaddr_storage& from)>;

/// Hands over all that is waiting. Each datagram is cut to a few hundred bytes.
void receive_all(const Fd& socket, const DatagramHandler& handle);

}  // namespace railyard::datapath
