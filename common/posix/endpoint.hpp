// The socket calls take a different structure for IPv4 and for IPv6. An Endpoint holds an address
// and a port of either family, so that its users need not tell the two apart.
#pragma once

#include <netinet/in.h>

#include "common/posix/descriptor.hpp"

namespace railyard {

class Endpoint {
 public:
  static Endpoint from(const sockaddr* address);
  /// Parses a numeric address, such as "10.0.0.1" or "fd00::1". Returns nothing for other text.
  static std::optional<Endpoint> parse(const std::string& number);
  /// Accepts a numeric address or a host name. Returns nothing if the name has no address.
  static std::optional<Endpoint> resolve(const std::string& host);
  static Endpoint local_end(const Fd& socket);
  static Endpoint remote_end(const Fd& socket);

  [[nodiscard]] int family() const { return storage_.sin6_family; }
  [[nodiscard]] std::uint16_t port() const { return ntohs(storage_.sin6_port); }
  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] bool is_link_local() const { return storage_.sin6_scope_id != 0; }
  [[nodiscard]] Endpoint with_port(std::uint16_t port) const;
  /// Returns the same port with the family's "any" address, 0.0.0.0 or ::.
  [[nodiscard]] Endpoint wildcard() const;
  [[nodiscard]] std::string host() const;
  /// Returns the address with its port, such as "10.0.0.1:80" or "[fd00::1]:80".
  [[nodiscard]] std::string text() const;

  // bind() and connect() return 0 or an error number. A non-blocking connection attempt that is
  // still under way counts as a success.
  [[nodiscard]] int bind(const Fd& socket) const;
  [[nodiscard]] int connect(const Fd& socket) const;

  /// Sends one datagram to this endpoint. Returns 0 or an error number.
  int send(const Fd& socket, const void* data, std::size_t size) const;

 private:
  [[nodiscard]] const sockaddr* address() const;

  /// For IPv4 this holds a sockaddr_in, which keeps the family and the port at the same offsets.
  sockaddr_in6 storage_{};
};

}  // namespace railyard
