// Places a workload's iterations before, during and after its transient faults.
#pragma once

#include "controller/lab/protocol/messages.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

/// `starts` and `spans` are in lab time. `times` are the finished iterations', and `usual` is a
/// healthy one's, in lab time too.
Timeline make_timeline(const std::vector<Seconds>& starts, const std::vector<Seconds>& times,
                       const std::vector<FaultSpan>& spans, std::optional<Seconds> usual);

}  // namespace railyard
