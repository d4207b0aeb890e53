// The socket calls take a different structure for IPv4 and for IPv6. An Endpoint holds an address
// and a port of either family, so that its users need not tell the two apart.
#pragma once

#include <netinet/in.h>

#include "common/posix/descriptor.hpp"

namespace railyard {

class Endpoint {
 public:
  static Endpoint from(const sockaddr* address);
  /// Takes a numeric address, such as "10.0.0.1" or "fd00::1", and nothing else.
  static std::optional<Endpoint> parse(const std::string& number);
  /// Takes a host name too. Nothing if the name has no address.
  static std::optional<Endpoint> resolve(const std::string& host);
  static Endpoint local_end(const Fd& socket);
  static Endpoint remote_end(const Fd& socket);

  [[nodiscard]] int family() const { return storage_.sin6_family; }
  [[nodiscard]] std::uint16_t port() const { return ntohs(storage_.sin6_port); }
  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] bool is_link_local() const { return storage_.sin6_scope_id != 0; }
  [[nodiscard]] Endpoint with_port(std::uint16_t port) const;
  /// The same port on every address of the family.
  [[nodiscard]] Endpoint wildcard() const;
  [[nodiscard]] std::string host() const;
  [[nodiscard]] std::string text() const;

  // These return 0 or an error number. A connection that is under way counts as success.
  [[nodiscard]] int bind(const Fd& socket) const;
  [[nodiscard]] int connect(const Fd& socket) const;

  /// Sends one datagram to this endpoint. An error counts as the loss of the datagram.
  void send(const Fd& socket, const void* data, std::size_t size) const;

 private:
  [[nodiscard]] const sockaddr* address() const;

  sockaddr_in6 storage_{};  ///< Or a sockaddr_in, which keeps family and port in the same places.
};

}  // namespace railyard
