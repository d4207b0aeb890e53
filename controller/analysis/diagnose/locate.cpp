#include "controller/analysis/diagnose/locate.hpp"

#include <algorithm>

#include "common/lists.hpp"

namespace railyard {

/// Every port on the path of a good probe is cleared. Of the other ports, the one that the most bad
/// probes leave by is the first suspect. Ports that lie on exactly the same bad paths cannot be
/// told apart from it, so they join its group. Those probes are then explained, and the search
/// repeats with the rest (a greedy set cover).
std::vector<std::vector<Suspects>> locate(const DiagnosisContext& context, Probes bad,
                                          const Probes& good) {
  std::set<Port> cleared;
  for (const Probe* probe : good) {
    cleared.insert(probe->path.hops.begin(), probe->path.hops.end());
  }
  std::vector<std::vector<Suspects>> faults;
  for (;;) {
    std::map<Port, Probes> crossing;
    for (const Probe* probe : bad) {
      for (const Port& hop : probe->path.hops) {
        if (!cleared.contains(hop)) {
          crossing[hop].push_back(probe);
        }
      }
    }
    if (crossing.empty()) {
      return faults;
    }
    Suspects found{.probes = std::ranges::max_element(crossing, {}, [](const auto& entry) {
                               return entry.second.size();
                             })->second};
    for (const auto& [port, probes] : crossing) {
      if (probes == found.probes) {
        found.senders.insert(port);
      }
    }
    std::erase_if(bad,
                  [&](const Probe* probe) { return std::ranges::count(found.probes, probe) > 0; });
    const auto reverse = std::ranges::find_if(faults, [&](const std::vector<Suspects>& fault) {
      return std::ranges::any_of(found.senders, [&](const Port& port) {
        return fault.front().senders.contains(context.peer(port));
      });
    });
    (reverse == faults.end() ? faults.emplace_back() : *reverse).push_back(std::move(found));
  }
}

Suspects merged(const std::vector<Suspects>& directions) {
  Suspects all;
  for (const Suspects& direction : directions) {
    all.senders.insert(direction.senders.begin(), direction.senders.end());
    append(all.probes, direction.probes);
  }
  return all;
}

}  // namespace railyard
