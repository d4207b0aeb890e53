// The parts of the benchmark. Each prints its tables, and says whether its targets were met.
#pragma once

#include <cstdint>
#include <filesystem>

namespace railyard::planner {

/// `folder` takes the scenarios and their results.
bool compare_with_emulation(const std::filesystem::path& folder, std::uint64_t seed);
bool measure_speed(const std::filesystem::path& folder);

}  // namespace railyard::planner
