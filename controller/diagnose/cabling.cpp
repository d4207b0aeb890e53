#include "controller/diagnose/cabling.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "common/text.hpp"

namespace railyard {
namespace {

using Ends = std::map<Port, Port>;

void plug(Ends& ends, const Port& a, const Port& b) {
  ends[a] = b;
  ends[b] = a;
}

/// Mends the cabling on paper, one plug at a time, and notes each move.
class Repair {
 public:
  Repair(const std::vector<Cable>& plan, const Lldp& lldp)
      : asked_(lldp.nodes.begin(), lldp.nodes.end()) {
    for (const Cable& cable : plan) {
      planned_[cable.a] = planned_[cable.b] = &cable;
    }
    for (const Neighbour& neighbour : lldp.neighbours) {
      plug(seen_, neighbour.port, neighbour.seen);
    }
    now_ = seen_;
  }

  [[nodiscard]] bool is_wrong(const Cable& cable) const {
    const auto end = now_.find(cable.a);
    return end != now_.end() ? end->second != cable.b : now_.contains(cable.b);
  }

  [[nodiscard]] bool is_missing(const Cable& cable) const {
    return !now_.contains(cable.a) &&
           (asked_.contains(cable.a.node) || asked_.contains(cable.b.node));
  }

  /// Follows the chain of cables that are in each other's places.
  Finding mend(const Cable& first) {
    Finding finding{.kind = "misplaced"};
    std::vector<std::string> moves;
    std::vector<std::string> sightings;
    std::vector<std::string> cables;
    for (const Cable* cable = &first; cable != nullptr;) {
      finding.links.emplace_back(cable->a, cable->b);
      cables.push_back(to_string(cable->a));
      sightings.push_back(sighting(*cable));
      cable = is_wrong(*cable) ? move(*cable, moves) : nullptr;
    }
    if (cables.size() > 1) {
      finding.kind = "swap";
      finding.summary =
          fmt::format("the cables of {} are in each other's places", join(cables, " and "));
    } else {
      finding.summary = fmt::format("the cable from {} to {} is in the wrong port",
                                    to_string(first.a), to_string(first.b));
    }
    finding.evidence = "LLDP: " + join(sightings, "; ");
    finding.remedy = join(moves, ", then ");
    return finding;
  }

  [[nodiscard]] std::vector<std::pair<Port, Port>> unplanned() const {
    std::vector<std::pair<Port, Port>> cables;
    for (const auto& [a, b] : now_) {
      if (a < b && !planned_.contains(a) && !planned_.contains(b)) {
        cables.emplace_back(a, b);
      }
    }
    return cables;
  }

 private:
  [[nodiscard]] std::string sighting(const Cable& cable) const {
    const Port& end = seen_.contains(cable.a) || !seen_.contains(cable.b) ? cable.a : cable.b;
    return fmt::format("{} sees {}, not {}", to_string(end),
                       seen_.contains(end) ? to_string(seen_.at(end)) : "nothing",
                       to_string(far_end(cable, end)));
  }

  /// Puts the cable right, and gives the planned cable that this move also touched.
  const Cable* move(const Cable& cable, std::vector<std::string>& moves) {
    const Port& kept = now_.contains(cable.a) ? cable.a : cable.b;
    const Port& right = far_end(cable, kept);
    const Port wrong = now_.at(kept);
    now_.erase(wrong);
    if (now_.contains(right)) {
      const Port other = now_.at(right);
      // Either pair of plugs will do, and two on one node are the likelier mistake.
      const bool near_end = kept.node == other.node && wrong.node != right.node;
      moves.push_back(fmt::format("exchange the plugs in {} and {}",
                                  to_string(near_end ? kept : right),
                                  to_string(near_end ? other : wrong)));
      plug(now_, wrong, other);
    } else {
      moves.push_back(fmt::format("move the plug in {} to {}", to_string(wrong), to_string(right)));
    }
    plug(now_, kept, right);
    const auto touched = planned_.find(wrong);
    return touched != planned_.end() && now_.contains(wrong) ? touched->second : nullptr;
  }

  std::set<std::string> asked_;
  std::map<Port, const Cable*> planned_;
  Ends seen_;
  Ends now_;
};

}  // namespace

std::vector<Finding> check_cabling(const std::vector<Cable>& plan, const Lldp& lldp) {
  Repair repair(plan, lldp);
  std::vector<Finding> findings;
  for (const Cable& cable : plan) {
    if (repair.is_wrong(cable)) {
      findings.push_back(repair.mend(cable));
    }
  }
  for (const Cable& cable : plan) {
    if (const std::string a = to_string(cable.a), b = to_string(cable.b);
        repair.is_missing(cable)) {
      findings.push_back(
          {.kind = "missing",
           .links = {{cable.a, cable.b}},
           .summary = fmt::format("there is no cable from {} to {}", a, b),
           .evidence = "LLDP shows no such neighbour",
           .remedy = fmt::format(
               "connect {} to {}; if they are connected, check that both ports are up and run LLDP",
               a, b)});
    }
  }
  for (const auto& cable : repair.unplanned()) {
    findings.push_back(
        {.kind = "unexpected",
         .links = {cable},
         .summary = fmt::format("a cable joins {} and {}, and the plan has none there",
                                to_string(cable.first), to_string(cable.second)),
         .evidence = "LLDP shows them as neighbours",
         .remedy = "remove the cable, or add it to the plan"});
  }
  return findings;
}

}  // namespace railyard
