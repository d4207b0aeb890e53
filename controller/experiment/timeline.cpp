#include "controller/experiment/timeline.hpp"

#include <algorithm>

namespace railyard {

Timeline make_timeline(const std::vector<Seconds>& starts, const std::vector<Seconds>& times,
                       const std::vector<FaultSpan>& spans, std::optional<Seconds> usual) {
  /// An iteration counts as recovered if it takes at most this multiple of the usual time.
  constexpr double as_fast_as_ever = 1.05;
  Timeline timeline;
  if (!spans.empty()) {
    timeline.fault_start = spans.front().from;
    timeline.fault_end = spans.back().to;
  }
  for (std::size_t i = 0; i < starts.size(); ++i) {
    // An iteration ends after its own duration, and not at the next one's start, because a fault
    // that covers whole iterations is applied and undone in the gap between two of them.
    const Seconds next = i + 1 < starts.size() ? starts[i + 1] : Seconds::max();
    const Seconds end = i < times.size() ? starts[i] + times[i] : next;
    const bool overlaps = std::ranges::any_of(spans, [&](const FaultSpan& span) {
      return span.from < end && span.to.value_or(Seconds::max()) > starts[i];
    });
    const Phase outside =
        timeline.fault_start && starts[i] > *timeline.fault_start ? Phase::after : Phase::before;
    timeline.iterations.push_back({starts[i], overlaps ? Phase::during : outside});
  }
  // Walk back from the last iteration, to find the first from which all ran at the usual speed.
  if (timeline.fault_end && usual && times.size() == starts.size()) {
    for (std::size_t i = times.size();
         i-- > 0 && starts[i] >= *timeline.fault_end && times[i] <= *usual * as_fast_as_ever;) {
      timeline.time_to_recover = starts[i] - *timeline.fault_end;
    }
  }
  return timeline;
}

}  // namespace railyard
