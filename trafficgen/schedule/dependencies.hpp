// Which bytes of a rank's steps must wait for which, found from the memory that they touch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

/// Byte `offset + i` of a step waits for byte `other_offset + i` of step `other`, for i < `bytes`.
struct Dependency {
  std::size_t other = 0;
  std::uint64_t offset = 0;
  std::uint64_t other_offset = 0;
  std::uint64_t bytes = 0;

  /// Whether the step may proceed up to `end`, when the other has finished `other_done` bytes.
  [[nodiscard]] bool allows(std::uint64_t end, std::uint64_t other_done) const {
    return end <= offset || other_done >= other_offset + std::min(bytes, end - offset);
  }
};

/// One list for each step.
std::vector<std::vector<Dependency>> find_dependencies(const RankSchedule& schedule);

}  // namespace railyard::traffic
