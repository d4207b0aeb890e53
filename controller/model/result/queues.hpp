// A result holds many readings of every port's queue. These functions reduce them to the few
// figures that bounds and reports use.
#pragma once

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

}  // namespace railyard
