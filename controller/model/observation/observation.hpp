// What an operator can see of a lab's ports: counters, queue depths, and the paths that packets
// take. The diagnosis is built on these values, so nothing here may know about faults.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// One egress queue of an ASIC port, and the pauses that the port asked for at that priority.
struct PriorityCounters {
  int priority = 0;
  Bytes bytes;
  std::uint64_t drops = 0;
  std::uint64_t ecn_marks = 0;
  std::uint64_t pause_frames = 0;  ///< Sent by this port, to stop the far end.
  Seconds paused{};                ///< Lab time for which the far end stopped this port.
  std::uint64_t watchdog_trips = 0;
  Bytes queued;  ///< At the moment of reading; never summed.
  /// Came in by this port and found no headroom. They are also `drops` of the queue they were for.
  std::uint64_t headroom_drops = 0;
};

/// One direction of a cable. Routing protocols and neighbour discovery are not counted.
struct LinkCounters {
  Port from;
  Port to;
  Bytes bytes;  ///< Whole Ethernet frames.
  std::uint64_t packets = 0;
  std::uint64_t drops = 0;  ///< For want of buffer, and those `lost`.
  /// Frames that this end sent and the far end never took in: the difference of their counters.
  std::uint64_t lost = 0;
  std::uint64_t fcs_errors = 0;  ///< Those of them that arrived damaged.
  /// Lab time for which pauses or congestion control kept the port from sending what it held.
  Seconds held{};
  Bytes queued;                              ///< At the moment of reading; never summed.
  std::vector<PriorityCounters> priorities;  ///< Only on ASIC ports, and only those ever used.
  /// On the lab's clock, where ports are read one by one: a busy lab can hold their reader up.
  std::optional<Seconds> read_at;
};

/// The time between two readings of a port that had a queue at either, or sent pause frames.
struct QueueWindow {
  Seconds start{};  ///< Lab time since the watch began, as are `length` and `held`.
  Seconds length{};
  Seconds held{};
  Bytes sent;
  Bytes queued_before;
  Bytes queued_after;
  std::vector<std::pair<int, Bytes>> priorities_after;  ///< The depth of each, on an ASIC port.
  std::uint64_t pause_frames = 0;                       ///< Sent by this port.
};

struct QueueHistory {
  Port port;
  BitRate peak;  ///< In lab time, over any two readings in a row.
  std::vector<QueueWindow> windows;
};

/// The way that the switches send packets with one UDP source port, as traceroute would show it.
struct Path {
  Port from;
  Port to;
  int source_port = 0;
  std::vector<Port> hops;  ///< The ports that they leave by, `from` first.
  bool arrives = false;    ///< Otherwise the node behind the last hop has no route, or it loops.
};

/// Adds each row of `more`, times `sign`, to the row of `total` for the same direction.
void accumulate(std::vector<LinkCounters>& total, const std::vector<LinkCounters>& more,
                int sign = 1);

/// What the usual checks say, which can be nothing although collectives are slow.
struct Health {
  int sessions = 0;                        ///< BGP, counted at each end.
  std::vector<std::string> sessions_down;  ///< "leaf-a1: BGP session on swp5 is Idle"
  int pings = 0;
  std::vector<std::string> pings_lost;  ///< "h1:r0a to h2:r0a"
};

}  // namespace railyard
