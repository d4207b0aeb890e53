// Runs schedules on symbols instead of numbers, in a random order that the sequencers allow.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trafficgen/schedule/schedule.hpp"

namespace railyard::traffic {

/// For up to 64 ranks. Returns what went wrong: a deadlock, a race or a wrong result. Empty if all
/// is well.
std::string run_symbolically(const Call& call, const std::vector<RankSchedule>& schedules,
                             std::uint64_t seed);

}  // namespace railyard::traffic
