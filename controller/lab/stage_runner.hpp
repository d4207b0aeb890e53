// Runs the ranks of a stage's jobs, and says where they are so that transient faults can follow.
#pragma once

#include <functional>

#include "controller/faults/timing.hpp"
#include "controller/protocol/messages.hpp"

namespace railyard {

/// Called before each iteration of the first job, while its ranks wait, and also at the time that
/// it last returned, if any.
using MomentHandler = std::function<std::optional<Seconds>(Moment)>;

/// The jobs' first iterations start together. If `cancel` becomes readable, the ranks are killed.
std::vector<std::vector<Finished>> run_stage(const Stage& stage, const std::string& trafficgen,
                                             const MomentHandler& on_moment, int cancel);

}  // namespace railyard
