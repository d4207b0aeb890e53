// The switch model sees every packet of the emulated network, so a system call for each would be
// slow, and a socket that overflowed would lose packets that no counter shows. These functions open
// sockets with very large buffers, and read them in batches.
#pragma once

#include <sys/socket.h>

#include <functional>
#include <string_view>

#include "controller/system/fd.hpp"

namespace railyard::datapath {

/// Opens a raw, non-blocking socket with buffers so large that no burst overflows them.
Fd open_roomy_socket(int family, int protocol);

using DatagramHandler = std::function<void(std::string_view data, const sockaddr_storage& from)>;

/// Calls `handle` for every datagram that is waiting, cut to its first 512 bytes. It uses one
/// static buffer, so only one thread may call it.
void receive_all(const Fd& socket, const DatagramHandler& handle);

}  // namespace railyard::datapath
