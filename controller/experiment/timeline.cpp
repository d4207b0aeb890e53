#include "controller/experiment/timeline.hpp"

#include <algorithm>

namespace railyard {

Timeline make_timeline(const std::vector<Seconds>& starts, const std::vector<Seconds>& times,
                       const std::vector<FaultSpan>& spans, std::optional<Seconds> usual) {
  constexpr double as_fast_as_ever = 1.05;
  Timeline timeline;
  if (!spans.empty()) {
    timeline.fault_start = spans.front().from;
    timeline.fault_end = spans.back().to;
  }
  for (std::size_t i = 0; i < starts.size(); ++i) {
    // A fault of whole iterations is set and lifted between them, while no clock runs.
    const Seconds next = i + 1 < starts.size() ? starts[i + 1] : Seconds::max();
    const Seconds end = i < times.size() ? starts[i] + times[i] : next;
    const bool overlaps = std::ranges::any_of(spans, [&](const FaultSpan& span) {
      return span.from < end && span.to.value_or(Seconds::max()) > starts[i];
    });
    const Phase outside =
        timeline.fault_start && starts[i] > *timeline.fault_start ? Phase::after : Phase::before;
    timeline.iterations.push_back({starts[i], overlaps ? Phase::during : outside});
  }
  if (timeline.fault_end && usual && times.size() == starts.size()) {
    for (std::size_t i = times.size();
         i-- > 0 && starts[i] >= *timeline.fault_end && times[i] <= *usual * as_fast_as_ever;) {
      timeline.time_to_recover = starts[i] - *timeline.fault_end;
    }
  }
  return timeline;
}

}  // namespace railyard
