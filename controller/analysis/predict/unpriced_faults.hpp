// The planner models traffic as steady flows, so it cannot know what packet loss, PFC or a timed
// fault does. It then gives a reason instead of a wrong time, and the workload is called unpriced.
// Each function here returns that reason, or nothing if the model applies.
#pragma once

#include "controller/analysis/predict/predictor.hpp"

namespace railyard::predict {

/// Checks the trial's faults, and whether its workloads could congest a switch between them.
std::optional<std::string> unpriced_faults(const Fabric& fabric, const Trial& trial);

/// Checks whether the model still holds when `bytes` cross a switch port that cannot keep up with
/// their senders.
std::optional<std::string> unpriced_congestion(const Fabric& fabric, double bytes);

}  // namespace railyard::predict
