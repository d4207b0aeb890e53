#include "trafficgen/schedule/flow_label.hpp"

#include "trafficgen/schedule/mix.hpp"

namespace railyard::traffic {

std::uint32_t flow_label(std::uint64_t seed, ConnectionId id, int plane, int qp, bool backwards) {
  std::uint64_t shared = seed;
  for (const int field :
       {id.sender, id.receiver, id.channel, id.group, plane, static_cast<int>(backwards)}) {
    shared = mix({shared, static_cast<std::uint64_t>(field)});
  }
  const std::uint64_t own = mix({shared, static_cast<std::uint64_t>(qp)});
  // A connection's queue pairs differ in the low bits of their source ports. Two that fell into one
  // of a NIC's queues would get half a turn each, and hold up every message.
  const std::uint64_t port = (own & 0x3f80U) | ((shared + qp) & 0x7fU);
  // The port's 14 bits are the label's low ones, with its top six folded in.
  const std::uint64_t top = 1 + (own >> 32U) % 63;
  return top << 14U | (port ^ top);
}

}  // namespace railyard::traffic
