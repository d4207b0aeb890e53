// To predict a collective's time, Railyard needs to know only how much each rank (process) sends to
// each other rank. The full schedules of schedule.hpp are too large for that: a ring of n ranks has
// about n^2 steps, but only n connections. An outline lists just the totals for each connection, so
// it fits in memory even for a very large job.
#pragma once

#include <array>

#include "trafficgen/schedule/flow_label.hpp"
#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

/// The data that one rank sends to another within a phase, on one channel (one of a collective's
/// parallel rings or trees).
struct Stream {
  static constexpr int no_relay = -1;
  int from = 0;
  int to = 0;
  int channel = 0;
  /// The rank through whose NIC the data enters the network, or `no_relay` if `from` uses its own
  /// NIC (see PXN in docs/glossary.md).
  int relay = no_relay;
  std::uint64_t bytes = 0;
  /// The data is pipelined in slices of this size.
  std::uint32_t slice_bytes = 0;
  /// The stream passes on data that other streams of its channel have brought to `from`.
  bool forwards = false;
};

/// Returns the connection into a stream's relay, and the connection out of it.
std::array<ConnectionId, 2> relayed_connections(const Stream& stream);

/// A set of streams that flow at the same time, as a pipeline. The streams of one channel are
/// adjacent in the list.
struct Phase {
  std::vector<Stream> streams;
  /// If the streams form rings of n ranks, this is n - 1, the number of steps in which data goes
  /// round a ring. Otherwise it is 0.
  int ring_steps = 0;
};

/// Returns the outline of one call of a collective, as phases that run one after another. `seats`
/// says where each rank's GPU is. It uses the same algorithms as make_schedules().
std::vector<Phase> make_outline(const Call& call, const std::vector<Seat>& seats);

}  // namespace railyard::traffic
