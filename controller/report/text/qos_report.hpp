// `railyard qos` reviews the PFC, ECN and buffer settings in the configs of switches and NICs.
// These functions show how each device treats RoCE traffic and which problems were found, as text
// for a terminal or as JSON for scripts.
#pragma once

#include "controller/analysis/qos/review.hpp"

namespace railyard::qos {

std::string review_text(const std::vector<Device>& devices, const Review& review);
std::string review_json(const std::vector<Device>& devices, const Review& review);

}  // namespace railyard::qos
