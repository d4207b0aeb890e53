#include "controller/analysis/diagnose/cabling.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "common/text.hpp"

namespace railyard {
namespace {

using Ends = std::map<Port, Port>;
using Link = std::pair<Port, Port>;

void plug(Ends& ends, const Port& a, const Port& b) {
  ends[a] = b;
  ends[b] = a;
}

/// Works out how to mend the cabling, by moving plugs on paper.
///
/// It first settles what LLDP shows into one far end for each port (`seen_`), and copies that to
/// `now_`. A wrong cable occupies a port that another cable should have, which may in turn occupy a
/// third's. Such a chain of cables is a tangle, and makes one finding. Each move puts one cable of
/// the tangle right in `now_`, so the words of a later move allow for the earlier ones. Moves
/// within one node come first, because neighbouring ports are the likeliest mistake.
class Repair {
 public:
  Repair(const std::vector<Cable>& plan, const Lldp& lldp)
      : asked_(lldp.nodes.begin(), lldp.nodes.end()) {
    for (const Cable& cable : plan) {
      planned_[cable.a] = planned_[cable.b] = &cable;
    }
    for (const Neighbour& neighbour : lldp.neighbours) {
      sightings_.emplace(neighbour.port, neighbour.seen);
    }
    settle_sightings();
    now_ = seen_;
  }

  [[nodiscard]] bool is_wrong(const Cable& cable) const {
    const auto end = now_.find(cable.a);
    return end != now_.end() ? end->second != cable.b : now_.contains(cable.b);
  }

  [[nodiscard]] bool is_missing(const Cable& cable) const {
    return !now_.contains(cable.a) && !doubtful_.contains(cable.a) &&
           !doubtful_.contains(cable.b) &&
           (asked_.contains(cable.a.node) || asked_.contains(cable.b.node));
  }

  /// Mends all the cables that are in each other's places, so that findings can be acted on in any
  /// order.
  Finding mend(const Cable& first) {
    const std::set<const Cable*> tangle = tangle_of(first);
    std::vector<std::string> moves;
    for (const Reach reach : {Reach::same_node, Reach::far_end, Reach::any}) {
      for (const Cable* cable : tangle) {
        if (is_wrong(*cable) && reach_of(*cable) <= reach) {
          moves.push_back(move(*cable));
        }
      }
    }
    Finding finding{.kind = FindingKind::misplaced, .remedy = join(moves, ", then ")};
    std::vector<std::string> sightings;
    std::vector<std::string> ports;
    for (const Cable* cable : tangle) {
      if (now_.contains(cable->a)) {
        finding.links.emplace_back(cable->a, cable->b);
        ports.push_back(to_string(cable->a));
        sightings.push_back(sighting(*cable));
      }
    }
    if (ports.size() > 1) {
      finding.kind = FindingKind::swap;
      finding.summary =
          fmt::format("the cables of {} are in each other's places", join(ports, " and "));
    } else {
      finding.summary = fmt::format("the cable from {} to {} is in the wrong port", ports.at(0),
                                    finding.links[0].second);
    }
    finding.evidence = "LLDP: " + join(sightings, "; ");
    return finding;
  }

  void add_unplanned(std::vector<Finding>& findings) const {
    for (const auto& [a, b] : now_) {
      if (a < b && !planned_.contains(a) && !planned_.contains(b)) {
        findings.push_back(
            {.kind = FindingKind::unexpected,
             .links = {{a, b}},
             .summary = fmt::format("a cable joins {} and {}, and the plan has none there", a, b),
             .evidence = seen_.at(a) == b ? "LLDP shows them as neighbours"
                                          : "it is left over after the moves above",
             .remedy = "remove the cable, or add it to the plan"});
      }
    }
  }

  void add_contradictions(std::vector<Finding>& findings) const {
    for (const auto& [port, seen] : rejected_) {
      Finding& finding =
          findings.emplace_back(Finding{.kind = FindingKind::unexpected,
                                        .links = {{port, seen}},
                                        .summary = to_string(port) + " is looped back",
                                        .evidence = fmt::format("LLDP: {} sees {}", port, seen),
                                        .remedy = "remove the loopback plug"});
      if (port != seen) {
        const Port& taken = seen_.contains(port) ? port : seen;
        finding.summary = to_string(taken) + " has more than one neighbour";
        finding.evidence += fmt::format(", but also joins {} to {}", taken, seen_.at(taken));
        finding.remedy =
            "read LLDP again once old neighbours have expired; if both remain, look for an "
            "unmanaged switch between them, or for two nodes of one name";
      }
    }
  }

 private:
  /// How far a plug must travel. The shortest move undoes the likeliest mistake.
  enum class Reach { same_node, far_end, any };

  /// A port holds one cable, but stale or one-sided LLDP may give it two neighbours. A sighting
  /// that both ends confirm wins, and then one that agrees with the plan. The others are rejected.
  void settle_sightings() {
    const auto weakness = [&](const Link& link) {
      const auto cable = planned_.find(link.first);
      return std::pair(
          !sightings_.contains({link.second, link.first}),
          cable == planned_.end() || far_end(*cable->second, link.first) != link.second);
    };
    std::multimap<std::pair<bool, bool>, Link> ranked;
    for (const Link& link : sightings_) {
      if (link.first <= link.second || !sightings_.contains({link.second, link.first})) {
        ranked.emplace(weakness(link), link);
      }
    }
    for (const auto& [rank, link] : ranked) {
      if (link.first == link.second || seen_.contains(link.first) || seen_.contains(link.second)) {
        rejected_.push_back(link);
        doubtful_.insert({link.first, link.second});
      } else {
        plug(seen_, link.first, link.second);
      }
    }
  }

  /// The cable, the cables whose ports it occupies, and so on, in the plan's order.
  [[nodiscard]] std::set<const Cable*> tangle_of(const Cable& first) const {
    std::set<const Cable*> tangle{&first};
    for (std::vector<Port> open{first.a, first.b}; !open.empty();) {
      const auto end = now_.find(open.back());
      open.pop_back();
      const auto next = end != now_.end() ? planned_.find(end->second) : planned_.end();
      if (next != planned_.end() && tangle.insert(next->second).second) {
        open.push_back(far_end(*next->second, next->first));
      }
    }
    return tangle;
  }

  [[nodiscard]] std::string sighting(const Cable& cable) const {
    const auto has_seen = [&](const Port& end) {
      return seen_.contains(end) && sightings_.contains({end, seen_.at(end)});
    };
    for (const Port& end : {cable.a, cable.b}) {
      if (has_seen(end)) {
        return fmt::format("{} sees {}, not {}", end, seen_.at(end), far_end(cable, end));
      }
    }
    const Port& end = seen_.contains(cable.a) ? cable.a : cable.b;
    return fmt::format("{} is seen by {}, not by {}", end, seen_.at(end), far_end(cable, end));
  }

  [[nodiscard]] const Port& kept_end(const Cable& cable) const {
    return now_.contains(cable.a) ? cable.a : cable.b;
  }

  [[nodiscard]] Reach reach_of(const Cable& cable) const {
    const Port& kept = kept_end(cable);
    const Port& right = far_end(cable, kept);
    if (now_.at(kept).node == right.node ||
        (now_.contains(right) && now_.at(right).node == kept.node)) {
      return Reach::same_node;
    }
    return kept == cable.a ? Reach::far_end : Reach::any;
  }

  /// Puts the cable right without disturbing any correct cable, and returns the move in words.
  std::string move(const Cable& cable) {
    const Port& kept = kept_end(cable);
    const Port& right = far_end(cable, kept);
    const Port wrong = now_.at(kept);
    now_.erase(wrong);
    std::string words;
    if (now_.contains(right)) {
      const Port other = now_.at(right);
      // Exchanging the plugs at either end would work, so prefer two that are on the same node.
      const bool near_end = kept.node == other.node && wrong.node != right.node;
      words = fmt::format("exchange the plugs in {} and {}", near_end ? kept : right,
                          near_end ? other : wrong);
      plug(now_, wrong, other);
    } else {
      const bool known_free =
          (asked_.contains(right.node) || seen_.contains(right)) && !perhaps_taken_.contains(right);
      if (!known_free) {
        perhaps_taken_.insert(wrong);
      }
      words = fmt::format("move the plug in {} to {}{}", wrong, right,
                          known_free ? "" : " (or exchange them, if that port is taken)");
    }
    plug(now_, kept, right);
    return words;
  }

  std::set<std::string> asked_;
  std::map<Port, const Cable*> planned_;
  std::set<Link> sightings_;  ///< The port that saw, and the port that it saw.
  std::vector<Link> rejected_;
  std::set<Port> doubtful_;  ///< The ends of rejected sightings.
  /// Ports that a move may have filled with a plug that no dump shows.
  std::set<Port> perhaps_taken_;
  Ends seen_;  ///< The cabling as LLDP shows it.
  Ends now_;   ///< The cabling after the moves so far.
};

Finding missing(const Cable& cable) {
  const std::string a = to_string(cable.a);
  const std::string b = to_string(cable.b);
  return {.kind = FindingKind::missing,
          .links = {{cable.a, cable.b}},
          .summary = fmt::format("there is no cable from {} to {}", a, b),
          .evidence = "LLDP shows no such neighbour",
          .remedy = fmt::format(
              "connect {} to {}; if they are connected, check that both ports are up and run LLDP",
              a, b)};
}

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
    if (repair.is_missing(cable)) {
      findings.push_back(missing(cable));
    }
  }
  repair.add_unplanned(findings);
  repair.add_contradictions(findings);
  return findings;
}

}  // namespace railyard
