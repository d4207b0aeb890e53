// Sockets on a host's port, for what the lab itself sends across its fabric.
#pragma once

#include <sys/socket.h>

#include "controller/model/fabric/fabric.hpp"
#include "controller/system/fd.hpp"

namespace railyard {

inline constexpr int roce_udp_port = 4791;

class SocketAddress {
 public:
  explicit SocketAddress(const std::string& address, int port = 0);

  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  [[nodiscard]] socklen_t size() const { return size_; }

 private:
  sockaddr_storage storage_{};
  socklen_t size_ = 0;
};

struct SocketKind {
  int type = 0;
  int protocol = 0;
};

/// Non-blocking, in the node's network, and bound to the port and its address. Empty if the port
/// has lost that address.
Fd open_on_port(const HostPort& host, pid_t node, SocketKind kind, int source_port = 0);
void set_option(const Fd& socket, int level, int option, int value);

}  // namespace railyard
