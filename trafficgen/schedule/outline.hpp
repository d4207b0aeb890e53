// A collective's transfers without their steps. A ring of n ranks has n^2 steps but only n
// connections, so a predictor can hold the outline of a job whose schedules no memory would hold.
#pragma once

#include <array>

#include "trafficgen/schedule/flow_label.hpp"
#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

/// All that one rank sends to another on one channel, within a phase.
struct Stream {
  static constexpr int no_relay = -1;
  int from = 0;
  int to = 0;
  int channel = 0;
  int relay = no_relay;  ///< PXN: the rank that carries it from the sender's domain.
  std::uint64_t bytes = 0;
  std::uint32_t slice_bytes = 0;
  bool forwards = false;  ///< It passes on what the channel's earlier streams brought to `from`.
};

/// The connection into a stream's relay, and the one out of it.
std::array<ConnectionId, 2> relayed_connections(const Stream& stream);

/// Streams that flow at the same time, as a pipeline. Those of a channel stand together.
struct Phase {
  std::vector<Stream> streams;
  /// If they form rings, how many steps those take: one fewer than they have ranks. Otherwise 0.
  int ring_steps = 0;
};

/// From the same algorithms as make_schedules(). The phases run one after another.
std::vector<Phase> make_outline(const Call& call, const std::vector<Seat>& seats);

}  // namespace railyard::traffic
