#include "controller/lab/agent/nodes/inet.hpp"

#include <netdb.h>

#include <cstring>

#include "controller/system/namespaces.hpp"

namespace railyard {

SocketAddress::SocketAddress(const std::string& address, int port) {
  const addrinfo numeric{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
  if (addrinfo* found = nullptr;
      getaddrinfo(address.c_str(), std::to_string(port).c_str(), &numeric, &found) == 0) {
    size_ = found->ai_addrlen;
    std::memcpy(&storage_, found->ai_addr, size_);
    freeaddrinfo(found);
  }
}

Fd open_on_port(const HostPort& host, pid_t node, SocketKind kind, int source_port) {
  const NetworkVisit visit(node);
  const SocketAddress address(host.address, source_port);
  Fd fd(check(
      socket(address.get()->sa_family, kind.type | SOCK_CLOEXEC | SOCK_NONBLOCK, kind.protocol),
      "open a socket on " + to_string(host.port)));
  set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
  const std::string& device = host.port.name;
  const bool bound =
      setsockopt(fd.get(), SOL_SOCKET, SO_BINDTODEVICE, device.data(), device.size()) == 0 &&
      bind(fd.get(), address.get(), address.size()) == 0;
  return bound ? std::move(fd) : Fd();
}

void set_option(const Fd& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

}  // namespace railyard
