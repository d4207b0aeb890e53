#include "trafficgen/transport/connection.hpp"

#include <fmt/core.h>

namespace railyard::traffic {

void check_grant(Grant grant, std::size_t message_bytes, int peer) {
  if (grant.bytes != message_bytes) {
    throw TransportError(peer, "", std::nullopt,
                         fmt::format("a message of {} bytes met a receive of {}", message_bytes,
                                     static_cast<std::uint64_t>(grant.bytes)));
  }
}

}  // namespace railyard::traffic
