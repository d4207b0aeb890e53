// What ports' queues did, in figures and in words.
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

/// Lines for the terminal about a case's drops, marks and pauses.
std::vector<std::string> describe_queues(const CaseResult& outcome, const Environment& environment);

}  // namespace railyard
