// `railyard plan` predicts times by modelling traffic as steady flows, so it cannot know the effect
// of packet loss, of PFC, or of a fault that starts or ends at a given time. It then gives a reason
// instead of a wrong time, and the workload is called unpriced. Each function here returns that
// reason, or nothing if the model applies.
#pragma once

#include "controller/analysis/predict/predictor.hpp"

namespace railyard::predict {

/// Checks whether the model covers the trial's faults. Several workloads that run at once could
/// congest a switch port, so for such a trial this also checks whether the model covers congestion.
std::optional<std::string> unpriced_faults(const Fabric& fabric, const Trial& trial);

/// Checks whether the model still holds when `bytes` cross a switch port that cannot keep up with
/// their senders.
std::optional<std::string> unpriced_congestion(const Fabric& fabric, double bytes);

}  // namespace railyard::predict
