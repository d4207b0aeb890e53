// The planner, `railyard plan`, predicts the times of collectives from a model instead of emulating
// the network. This benchmark checks its accuracy and its speed. Each function prints its tables,
// and returns whether its targets were met. It writes its scenarios and their results to `folder`.
#pragma once

#include <cstdint>
#include <filesystem>

namespace railyard::planner {

/// Compares predicted and measured slowdowns under faults that are drawn from the seed.
bool compare_with_emulation(const std::filesystem::path& folder, std::uint64_t seed);
bool measure_speed(const std::filesystem::path& folder);

}  // namespace railyard::planner
