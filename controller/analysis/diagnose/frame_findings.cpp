// Finds cables that lose all frames, some frames, or the large ones. A lost frame is one that the
// counters of one end sent and those of the other never received.
#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/analysis/diagnose/context.hpp"

namespace railyard {
namespace {

/// A cable that loses this share of the probes is a black hole. It is chosen to be just short of
/// all of them, so that a few stray frames do not make a black hole look like loss; not measured.
constexpr double black_hole_share = 0.98;
/// A cable corrupts frames, rather than losing them, if more than this share of the lost ones
/// arrived with FCS errors. It is a simple majority.
constexpr double corrupt_share = 0.5;

/// The frames that some ports put on their cables.
struct Frames {
  std::uint64_t sent = 0;
  std::uint64_t lost = 0;
  std::uint64_t damaged = 0;

  Frames(const std::vector<LinkCounters>& links, const std::set<Port>& senders) {
    for (const LinkCounters& link : links) {
      if (senders.contains(link.from)) {
        sent += link.packets + link.lost;
        lost += link.lost;
        damaged += link.fcs_errors;
      }
    }
  }
  [[nodiscard]] double share() const {
    return static_cast<double>(lost) / static_cast<double>(std::max<std::uint64_t>(sent, 1));
  }
};

std::string probes_lost(const Survey& survey, const std::set<Port>& senders) {
  int sent = 0;
  int lost = 0;
  for (const Probe& probe : survey.probes) {
    if (crosses(probe.path, senders)) {
      sent += probe.sent;
      lost += probe.sent - probe.received;
    }
  }
  return fmt::format("{} of {} probes across it were lost afterwards", lost, sent);
}

Finding describe_loss(const DiagnosisContext& context, FindingKind kind,
                      const std::set<Port>& senders) {
  Finding finding = context.finding_on(kind, senders);
  const Frames frames(context.links, senders);
  const std::string place = describe_cables(finding);
  finding.evidence = fmt::format(
      "by the counters of its two ends, {} of {} frames never arrived{}; {}", frames.lost,
      frames.sent, frames.damaged > 0 ? fmt::format(" ({} FCS errors)", frames.damaged) : "",
      probes_lost(context.survey, senders));
  if (kind == FindingKind::blackhole) {
    finding.summary = place + " drops all data, though its carrier is up";
    finding.remedy =
        "shut the port, so that routing avoids it, then look for an ACL or a failed forwarding "
        "entry";
  } else {
    finding.summary =
        fmt::format("{} {} {} of its frames", place,
                    kind == FindingKind::corrupt ? "corrupts" : "loses", percent(frames.share()));
    finding.remedy = "shut the port, then clean or replace the cable and its optics";
  }
  return finding;
}

void examine_losses(DiagnosisContext& context) {
  std::map<FindingKind, std::set<Port>> senders;
  for (const LinkCounters& link : context.links) {
    if (link.lost > 0) {
      const bool swallows = Frames(context.survey.links, {link.from}).share() >= black_hole_share;
      const bool corrupts =
          static_cast<double>(link.fcs_errors) > corrupt_share * static_cast<double>(link.lost);
      const FindingKind partial = corrupts ? FindingKind::corrupt : FindingKind::loss;
      senders[swallows ? FindingKind::blackhole : partial].insert(link.from);
    }
  }
  for (const auto& [kind, ports] : senders) {
    auto cables = context.by_cable(ports);
    std::ranges::stable_sort(cables, std::greater(),
                             [&](const auto& ends) { return Frames(context.links, ends).share(); });
    for (const auto& ends : cables) {
      context.findings.push_back(describe_loss(context, kind, ends));
    }
  }
}

bool is_too_large(const Probe& probe) {
  return probe.large_size > 0 && !probe.large_arrived && probe.received > 0;
}

/// Counts the paths across the port's cable on which small probes arrive, and large ones do not.
std::ptrdiff_t paths_stopped(const DiagnosisContext& context, const Port& port) {
  return std::ranges::count_if(context.survey.probes, [&](const Probe& probe) {
    return is_too_large(probe) && crosses(probe.path, {port, context.peer(port)});
  });
}

/// A user's own lab may have bridges and tunnels, whose MTUs no cable shows.
void examine_hidden_mtus(DiagnosisContext& context) {
  const Survey& survey = context.survey;
  const auto blocked = std::ranges::find_if(survey.probes, is_too_large);
  if (blocked != survey.probes.end() &&
      std::ranges::none_of(survey.links, [](const LinkCounters& link) { return link.drops > 0; })) {
    context.findings.push_back(
        {.kind = FindingKind::mtu,
         .nodes = {blocked->path.from.node, blocked->path.to.node},
         .summary = fmt::format("packets of {} bytes do not get from {} to {}", blocked->large_size,
                                blocked->path.from, blocked->path.to),
         .evidence = "small probes arrive, and no cable on the way is known to be too small",
         .remedy = "raise the MTU of the ports, bridges and tunnels between them"});
  }
}

void examine_mtus(DiagnosisContext& context) {
  std::map<Port, int> mtus;
  std::set<Port> too_small;
  for (const PortState& state : context.survey.ports) {
    mtus[state.port] = state.mtu;
    // A user's own lab may have cables that are not meant for RoCE.
    if (state.mtu < context.planned_cable(state.port).mtu &&
        (context.plan.generated || paths_stopped(context, state.port) > 0)) {
      too_small.insert(state.port);
    }
  }
  if (!context.plan.generated && too_small.empty() && context.findings.empty()) {
    examine_hidden_mtus(context);
  }
  for (const auto& ends : context.by_cable(too_small)) {
    Finding& finding = context.blame(FindingKind::mtu, ends);
    const Port& port = *ends.begin();
    const int planned = context.planned_cable(port).mtu;
    const Names names = transformed(ends, [](const Port& end) { return to_string(end); });
    const auto stopped = paths_stopped(context, port);
    finding.direction = Direction::both;
    finding.summary = fmt::format("{} has an MTU of {}, and the plan has {}",
                                  describe_cables(finding), mtus.at(port), planned);
    finding.evidence = fmt::format(
        "the MTU is {} on {}; on {} paths across it, small probes arrive and large ones do not",
        mtus.at(port), join(names, " and "), stopped);
    finding.remedy = fmt::format("set the MTU of {} to {}", join(names, " and "), planned);
  }
}

}  // namespace

void examine_frames(DiagnosisContext& context) {
  examine_losses(context);
  examine_mtus(context);
}

}  // namespace railyard
