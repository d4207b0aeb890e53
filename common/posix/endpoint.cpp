#include "common/posix/endpoint.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>

#include <array>
#include <cstring>
#include <memory>

namespace railyard {

Endpoint Endpoint::from(const sockaddr* address) {
  Endpoint endpoint;
  std::memcpy(&endpoint.storage_, address,
              address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6));
  return endpoint;
}

const sockaddr* Endpoint::address() const { return reinterpret_cast<const sockaddr*>(&storage_); }

std::optional<Endpoint> Endpoint::resolve(const std::string& host) {
  std::optional<Endpoint> found = parse(host);
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  if (addrinfo* list = nullptr; !found && getaddrinfo(host.c_str(), nullptr, &hints, &list) == 0) {
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(list, freeaddrinfo);
    for (; list != nullptr; list = list->ai_next) {
      // IPv4 wins, so that every machine picks the same family.
      if (!found || list->ai_family == AF_INET) {
        found = from(list->ai_addr);
      }
    }
  }
  return found;
}

std::optional<Endpoint> Endpoint::parse(const std::string& number) {
  sockaddr_in v4{.sin_family = AF_INET};
  sockaddr_in6 v6{.sin6_family = AF_INET6};
  if (inet_pton(AF_INET, number.c_str(), &v4.sin_addr) == 1) {
    return from(reinterpret_cast<sockaddr*>(&v4));
  }
  if (inet_pton(AF_INET6, number.c_str(), &v6.sin6_addr) == 1) {
    return from(reinterpret_cast<sockaddr*>(&v6));
  }
  return std::nullopt;
}

Endpoint Endpoint::local_end(const Fd& socket) {
  Endpoint endpoint;
  socklen_t size = sizeof endpoint.storage_;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&endpoint.storage_), &size);
  return endpoint;
}

Endpoint Endpoint::remote_end(const Fd& socket) {
  Endpoint endpoint;
  socklen_t size = sizeof endpoint.storage_;
  getpeername(socket.get(), reinterpret_cast<sockaddr*>(&endpoint.storage_), &size);
  return endpoint;
}

bool Endpoint::is_loopback() const { return host().starts_with("127.") || host() == "::1"; }

Endpoint Endpoint::with_port(std::uint16_t port) const {
  Endpoint endpoint = *this;
  endpoint.storage_.sin6_port = htons(port);
  return endpoint;
}

Endpoint Endpoint::wildcard() const {
  Endpoint endpoint;
  endpoint.storage_ = {.sin6_family = storage_.sin6_family, .sin6_port = storage_.sin6_port};
  return endpoint;
}

std::string Endpoint::host() const {
  std::array<char, NI_MAXHOST> name{};
  getnameinfo(address(), sizeof storage_, name.data(), name.size(), nullptr, 0, NI_NUMERICHOST);
  return name.data();
}

std::string Endpoint::text() const {
  return fmt::format("{}:{}", family() == AF_INET6 ? "[" + host() + "]" : host(), port());
}

int Endpoint::bind(const Fd& socket) const {
  return ::bind(socket.get(), address(), sizeof storage_) == 0 ? 0 : errno;
}

int Endpoint::connect(const Fd& socket) const {
  return ::connect(socket.get(), address(), sizeof storage_) == 0 || errno == EINPROGRESS ? 0
                                                                                          : errno;
}

int Endpoint::send(const Fd& socket, const void* data, std::size_t size) const {
  return sendto(socket.get(), data, size, 0, address(), sizeof storage_) < 0 ? errno : 0;
}

}  // namespace railyard
