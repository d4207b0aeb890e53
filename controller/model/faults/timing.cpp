#include "controller/model/faults/timing.hpp"

namespace railyard {

bool in_force(const Fault& fault, Moment moment) {
  if (!is_transient(fault)) {
    return true;
  }
  const int first = fault.at_iteration.value_or(1);
  const Seconds start = fault.at.value_or(Seconds{});
  return moment.iteration >= first &&
         (!fault.for_iterations || moment.iteration < first + *fault.for_iterations) &&
         moment.elapsed >= start && (!fault.duration || moment.elapsed < start + *fault.duration);
}

std::optional<Seconds> next_change(const std::vector<Fault>& faults, Seconds elapsed) {
  std::optional<Seconds> next;
  for (const Fault& fault : faults) {
    const Seconds start = fault.at.value_or(Seconds{});
    for (const Seconds time : {start, start + fault.duration.value_or(Seconds{})}) {
      if (time > elapsed && (!next || time < *next)) {
        next = time;
      }
    }
  }
  return next;
}

}  // namespace railyard
