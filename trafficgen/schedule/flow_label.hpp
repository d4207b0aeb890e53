// What names a connection, and what steers its packets.
#pragma once

#include <compare>
#include <cstdint>

namespace railyard::traffic {

struct ConnectionId {
  int sender = 0;
  int receiver = 0;
  int channel = 0;
  int group = 0;  ///< Groups have connections of their own, as NCCL's communicators do.
  auto operator<=>(const ConnectionId&) const = default;
};

/// The 20-bit flow label, and so the UDP source port and the ECMP path, of one queue pair's data or
/// of the acknowledgements and credits that come back. Never 0, which would let the device choose.
std::uint32_t flow_label(std::uint64_t seed, ConnectionId id, int plane, int qp, bool backwards);

/// The UDP source port that RoCEv2 derives from a flow label.
constexpr int source_port_of(std::uint32_t label) {
  return static_cast<int>(0xc000U | ((label & 0x3fffU) ^ ((label & 0xfc000U) >> 14U)));
}

}  // namespace railyard::traffic
