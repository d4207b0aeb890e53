// Switches choose among equal paths (ECMP) by hashing a packet's addresses and ports. RoCE derives
// the UDP source port from a queue pair's flow label, so the label decides the path. Railyard
// computes each label from a seed and the connection's identity. A run therefore takes the same
// paths every time, and they can be predicted without running it.
#pragma once

#include <compare>
#include <cstdint>

namespace railyard::traffic {

/// Identifies a one-way connection between two ranks (processes). A pair of ranks has a separate
/// connection for each channel, which is one of a collective's parallel rings or trees.
struct ConnectionId {
  int sender = 0;
  int receiver = 0;
  int channel = 0;
  int group = 0;  ///< Each group of ranks has its own connections, as NCCL's communicators do.
  auto operator<=>(const ConnectionId&) const = default;
};

/// Returns the 20-bit flow label of the connection's queue pair number `qp` in one plane (one of
/// the parallel networks). `backwards` selects the direction from receiver to sender. The label is
/// never 0, because 0 tells the RDMA device to choose a label itself.
std::uint32_t flow_label(std::uint64_t seed, ConnectionId id, int plane, int qp, bool backwards);

/// Returns the UDP source port that RoCEv2 derives from a flow label.
constexpr int source_port_of(std::uint32_t label) {
  return static_cast<int>(0xc000U | ((label & 0x3fffU) ^ ((label & 0xfc000U) >> 14U)));
}

}  // namespace railyard::traffic
