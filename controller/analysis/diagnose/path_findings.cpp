// Finds what only probes can show: added delay, and packets that vanish although no counter records
// a loss.
#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "controller/analysis/diagnose/context.hpp"

namespace railyard {
namespace {

/// A probe is late if it takes this much longer than planned, in lab time. It is chosen to lie
/// above the time that the lab's own forwarding adds; not measured.
constexpr Seconds min_added_delay{0.005};

using Probes = std::vector<const Probe*>;

struct Suspects {
  std::set<Port> senders;
  Probes probes;
};

/// Finds the few cables that explain all the bad probes.
///
/// Every port on the path of a good probe is cleared. Of the other ports, the one that the most bad
/// probes leave by is the first suspect. Ports that lie on exactly the same bad paths cannot be
/// told apart from it, so they join its group. Those probes are then explained, and the search
/// repeats with the rest (a greedy set cover). The two directions of a cable make one group.
std::vector<Suspects> locate(const DiagnosisContext& context, Probes bad, const Probes& good) {
  std::set<Port> cleared;
  for (const Probe* probe : good) {
    cleared.insert(probe->path.hops.begin(), probe->path.hops.end());
  }
  std::vector<Suspects> groups;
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
      return groups;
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
    const auto reverse = std::ranges::find_if(groups, [&](const Suspects& group) {
      return std::ranges::any_of(found.senders, [&](const Port& port) {
        return group.senders.contains(context.peer(port));
      });
    });
    if (reverse == groups.end()) {
      groups.push_back(std::move(found));
    } else {
      reverse->senders.merge(found.senders);
      append(reverse->probes, found.probes);
    }
  }
}

void examine_delays(DiagnosisContext& context) {
  const Fabric& plan = context.plan;
  const auto excess = [&](const Probe* probe) {
    return *probe->delay -
           plan.hop_latency * plan.dilation * static_cast<double>(probe->path.hops.size());
  };
  std::set<Port> queueing;  // A probe may have queued at these ports, whatever the cable's delay.
  for (const LinkCounters& link : context.survey.links) {
    if (link.held > Seconds{}) {
      queueing.insert(link.from);
    }
  }
  for (const Finding& finding : context.findings) {
    for (const auto& [a, b] : finding.links) {
      if (finding.kind == FindingKind::flap) {
        queueing.insert({a, b});
      }
    }
  }
  Probes slow;
  Probes prompt;
  for (const Probe& probe : context.survey.probes) {
    if (probe.delay && probe.path.arrives && !crosses(probe.path, queueing)) {
      // In a much dilated lab, or on a slow cable, a probe's own time on the wire is noticeable.
      const Seconds on_wire = 2_KiB / context.planned_rate(probe.path.from) * plan.dilation;
      (excess(&probe) > std::max(min_added_delay, on_wire) ? slow : prompt).push_back(&probe);
    }
  }
  for (const auto& [senders, probes] : locate(context, slow, prompt)) {
    Finding& finding = context.blame(FindingKind::delay, senders);
    const Seconds added = excess(std::ranges::min(probes, {}, excess)) / plan.dilation;
    finding.summary = fmt::format("{} adds {} of latency", describe_cables(finding), added);
    finding.evidence = fmt::format(
        "probes on {} paths across it are that late, and those on {} others are on time",
        probes.size(), prompt.size());
    finding.remedy = "check the cable's length and FEC mode; over a long one, use more QPs";
  }
}

/// Finds probes that vanish inside a node, where no cable's counters record the loss.
void examine_silent_drops(DiagnosisContext& context) {
  std::set<Port> dropping;
  for (const LinkCounters& link : context.survey.links) {
    if (link.drops > 0 || link.held > Seconds{}) {
      dropping.insert(link.from);
    }
  }
  Probes lost;
  Probes whole;
  for (const Probe& probe : context.survey.probes) {
    if (probe.received > 0) {
      whole.push_back(&probe);
    } else if (!crosses(probe.path, dropping)) {
      lost.push_back(&probe);
    }
  }
  std::map<std::string, std::set<Port>> dead_ends;
  for (const Probe* probe : lost) {
    if (!probe->path.arrives) {
      dead_ends[context.peer(probe->path.hops.back()).node].insert(probe->path.to);
    }
  }
  for (const auto& [node, destinations] : dead_ends) {
    context.findings.push_back(
        {.kind = FindingKind::config,
         .nodes = {node},
         .summary = fmt::format("{} does not forward to {}", node, *destinations.begin()),
         .evidence =
             fmt::format("probes to {} host ports get as far as {}", destinations.size(), node),
         .remedy = fmt::format(
             "check forwarding and the routes on {}, and what its neighbours announce", node)});
  }
  std::erase_if(lost, [](const Probe* probe) { return !probe->path.arrives; });
  for (const auto& [senders, probes] : locate(context, lost, whole)) {
    Finding& finding = context.blame(FindingKind::blackhole, senders);
    finding.summary = describe_cables(finding) + " drops all data, though its routes are right";
    finding.evidence = fmt::format(
        "no probe arrives on {} paths across it, and no port counts a drop", probes.size());
    finding.remedy = "look for an ACL, a policy rule or a missing route at its two ends";
  }
}

}  // namespace

void examine_paths(DiagnosisContext& context) {
  if (context.found(FindingKind::background)) {
    return;  // Background traffic builds queues, which delay probes all along its path.
  }
  const bool routes_are_suspect = !context.broken_ports.empty() ||
                                  context.found(FindingKind::config) ||
                                  context.found(FindingKind::blackhole);
  examine_delays(context);
  if (!routes_are_suspect) {
    examine_silent_drops(context);
  }
}

}  // namespace railyard
