// What a model of rates cannot know. Each function gives the reason, or nothing.
#pragma once

#include "controller/analysis/predict/predictor.hpp"

namespace railyard::predict {

std::optional<std::string> unpriced_faults(const Fabric& fabric, const Trial& trial);

/// `bytes` cross a switch port that cannot keep up with their senders.
std::optional<std::string> unpriced_congestion(const Fabric& fabric, double bytes);

}  // namespace railyard::predict
