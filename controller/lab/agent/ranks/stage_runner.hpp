// Starts a stage's ranks, and lets them through their iterations one at a time.
#pragma once

#include <functional>

#include "controller/lab/protocol/messages.hpp"
#include "controller/model/faults/timing.hpp"

namespace railyard {

struct StageControl {
  std::string trafficgen;
  /// Ranks go before all else, in the order in which they wake. Only for a machine of our own.
  bool real_time = false;
  /// Called before each iteration, and at the time that it last returned.
  std::function<std::optional<Seconds>(Moment)> on_moment;
  /// What rank 0 is told as its gate opens.
  std::function<std::string()> gate_line;
  int cancel = -1;  ///< Throws when this becomes readable.
};

std::vector<JobObservation> run_stage(const Stage& stage, const StageControl& control);

}  // namespace railyard
