// What only probes show. The suspects are the cables that are on bad paths and on no good one.
#include <fmt/core.h>

#include <algorithm>

#include "controller/analysis/diagnose/context.hpp"

namespace railyard {
namespace {

using Probes = std::vector<const Probe*>;

struct Suspects {
  std::set<Port> senders;
  Probes probes;
};

/// Explains the bad paths with few groups. The ports of a group lie on exactly the same paths, so
/// probes cannot tell them apart. The two directions of the same cables make one group.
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
      reverse->probes.insert(reverse->probes.end(), found.probes.begin(), found.probes.end());
    }
  }
}

void examine_delays(DiagnosisContext& context) {
  constexpr Seconds noise{0.005};  // Lab time.
  const Fabric& plan = context.plan;
  const auto excess = [&](const Probe* probe) {
    return *probe->delay -
           plan.hop_latency * plan.dilation * static_cast<double>(probe->path.hops.size());
  };
  std::set<Port> queueing;  // A probe's wait there says nothing of the cable.
  for (const LinkCounters& link : context.survey.links) {
    if (link.held > Seconds{}) {
      queueing.insert(link.from);
    }
  }
  for (const Finding& finding : context.diagnosis.findings) {
    for (const auto& [a, b] : finding.links) {
      if (finding.kind == FindingKind::flap) {
        queueing.insert({a, b});
      }
    }
  }
  Probes slow;
  Probes prompt;
  for (const Probe& probe : context.survey.probes) {
    if (probe.delay && probe.path.arrives &&
        std::ranges::none_of(probe.path.hops,
                             [&](const Port& hop) { return queueing.contains(hop); })) {
      (excess(&probe) > noise ? slow : prompt).push_back(&probe);
    }
  }
  for (const auto& [senders, probes] : locate(context, slow, prompt)) {
    Finding finding = context.about(FindingKind::delay, senders);
    const Seconds added = excess(std::ranges::min(probes, {}, excess)) / plan.dilation;
    finding.summary =
        fmt::format("{} adds {} of latency", DiagnosisContext::place(finding), to_string(added));
    finding.evidence = fmt::format(
        "probes on {} paths across it are that late, and those on {} others are on time",
        probes.size(), prompt.size());
    finding.remedy = "check the cable's length and FEC mode; over a long one, use more QPs";
    context.diagnosis.findings.push_back(std::move(finding));
  }
}

/// Probes that vanish inside a node, where no cable's counters miss them.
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
    } else if (std::ranges::none_of(probe.path.hops,
                                    [&](const Port& hop) { return dropping.contains(hop); })) {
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
    context.diagnosis.findings.push_back(
        {.kind = FindingKind::config,
         .nodes = {node},
         .summary =
             fmt::format("{} does not forward to {}", node, to_string(*destinations.begin())),
         .evidence =
             fmt::format("probes to {} host ports get as far as {}", destinations.size(), node),
         .remedy = fmt::format(
             "check forwarding and the routes on {}, and what its neighbours announce", node)});
  }
  std::erase_if(lost, [](const Probe* probe) { return !probe->path.arrives; });
  for (const auto& [senders, probes] : locate(context, lost, whole)) {
    Finding finding = context.about(FindingKind::blackhole, senders);
    finding.summary =
        DiagnosisContext::place(finding) + " drops all data, though its routes are right";
    finding.evidence = fmt::format(
        "no probe arrives on {} paths across it, and no port counts a drop", probes.size());
    finding.remedy = "look for an ACL, a policy rule or a missing route at its two ends";
    context.diagnosis.findings.push_back(std::move(finding));
  }
}

}  // namespace

void examine_paths(DiagnosisContext& context) {
  if (context.found(FindingKind::background)) {
    return;  // Its queues delay probes all along its way.
  }
  const bool routes_are_suspect = !context.unsound.empty() || context.found(FindingKind::config) ||
                                  context.found(FindingKind::blackhole);
  examine_delays(context);
  if (!routes_are_suspect) {
    examine_silent_drops(context);
  }
}

}  // namespace railyard
