// A result holds many readings of every port's queue. These functions reduce them to the few
// figures that bounds and reports use.
#pragma once

#include <span>

#include "controller/model/result/result.hpp"

namespace railyard {

/// Less than this is an acknowledgement or two, not data that waits.
inline constexpr Bytes least_backlog = 2_KiB;

/// Summed over every port and priority.
PriorityCounters queue_totals(const std::vector<LinkCounters>& links);

/// Congestion control takes a while to settle. So it is judged on the second half of the time for
/// which all of a workload's sending ports had data waiting.
struct SecondHalf {
  Seconds start{};  ///< Lab time, as is `end`.
  Seconds end{};
  double fairness = 0;  ///< Jain's index of the bytes that those ports sent.
  std::uint64_t pause_frames = 0;
};

/// Absent if a sender never had data waiting.
std::optional<SecondHalf> second_half(const WorkloadResult& workload);

/// One port in the drawing of queues over time.
struct QueueLane {
  const QueueHistory* history = nullptr;
  Bytes deepest;
  std::uint64_t pause_frames = 0;
  Seconds held{};
};

/// The switch ports with the deepest queues, and the ports that paused most or were held longest.
/// A NIC's queue alone says only that it has more to send.
std::vector<QueueLane> choose_lanes(const Fabric& fabric, const std::vector<QueueHistory>& queues);
/// When the last reading was taken, in lab time.
Seconds end_of(std::span<const QueueHistory> queues);
/// The fewest queues that give the same lanes and the same end.
std::vector<QueueHistory> queues_to_draw(const Fabric& fabric,
                                         const std::vector<QueueHistory>& queues);

}  // namespace railyard
