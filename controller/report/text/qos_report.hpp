// A review, for a terminal or as JSON.
#pragma once

#include "controller/analysis/qos/review.hpp"

namespace railyard::qos {

std::string review_text(const std::vector<Device>& devices, const Review& review);
std::string review_json(const std::vector<Device>& devices, const Review& review);

}  // namespace railyard::qos
