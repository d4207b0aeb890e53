// A transient fault, such as a link that flaps, lasts for only part of a run, and a mean time would
// hide its effect. A timeline marks each iteration of a workload as before, during or after the
// fault, and says how long the workload took to recover.
#pragma once

#include "controller/lab/protocol/messages.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

/// Builds a workload's timeline. `starts` has the start of every iteration that began, and `times`
/// has the duration of every one that finished. `spans` are the periods in which a fault was in
/// force. `usual` is the duration of an iteration without faults, if it is known. All these times
/// are read from the emulation's own clock, and are not scaled to the real network's speed.
Timeline make_timeline(const std::vector<Seconds>& starts, const std::vector<Seconds>& times,
                       const std::vector<FaultSpan>& spans, std::optional<Seconds> usual);

}  // namespace railyard
