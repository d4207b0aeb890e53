#include "trafficgen/transport/connection.hpp"

#include <fmt/core.h>

#include "trafficgen/schedule/mix.hpp"

namespace railyard::traffic {

std::uint32_t flow_label(std::uint64_t seed, ConnectionId id, int plane, int qp, bool backwards) {
  constexpr std::uint32_t largest_label = 0xfffff;
  std::uint64_t hash = seed;
  for (const int field :
       {id.sender, id.receiver, id.channel, id.group, plane, qp, static_cast<int>(backwards)}) {
    hash = mix({hash, static_cast<std::uint64_t>(field)});
  }
  return 1 + hash % largest_label;
}

void check_grant(Grant grant, std::size_t message_bytes, int peer) {
  if (grant.bytes != message_bytes) {
    throw TransportError(peer, "", std::nullopt,
                         fmt::format("a message of {} bytes met a receive of {}", message_bytes,
                                     static_cast<std::uint64_t>(grant.bytes)));
  }
}

}  // namespace railyard::traffic
