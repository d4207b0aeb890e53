// A standing lab's state, as `up`, `status`, `inject` and `heal` print it.
#pragma once

#include "controller/lab/protocol/messages.hpp"

namespace railyard {

std::string status_json(const LabStatus& status);
/// The faults in force, and what BGP and ping make of them.
std::string condition_text(const LabStatus& status);
std::string status_text(const LabStatus& status);

}  // namespace railyard
