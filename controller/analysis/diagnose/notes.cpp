// Why a job is slower than its ports, when that follows from the design or from the job itself.
#include <fmt/core.h>

#include <algorithm>

#include "controller/analysis/diagnose/context.hpp"

namespace railyard {
namespace {

/// A smaller effect than this gets no note.
constexpr double worth_a_note = 1.15;

std::string planned_leaf(const DiagnosisContext& context, const Port& host) {
  return far_end(context.planned_cable(host), host).node;
}

/// For how long a job's payload keeps each port busy, at its planned rate.
struct Loads {
  std::map<Port, Seconds> uplinks;
  std::map<Port, int> flows;
  Seconds hosts{};

  Loads(const DiagnosisContext& context, const JobEvidence& job) {
    std::map<Port, Seconds> edges;
    for (const FlowEvidence& flow : job.flows) {
      for (const Port& hop : flow.path.hops) {
        const bool is_edge = hop == flow.path.hops.front() || hop == flow.path.hops.back();
        const Seconds busy = (is_edge ? edges : uplinks)[hop] +=
            flow.payload / context.planned_rate(hop);
        hosts = is_edge ? std::max(hosts, busy) : hosts;
        ++flows[hop];
      }
    }
  }
};

void note_uplinks(DiagnosisContext& context, const JobEvidence& job) {
  const Loads loads(context, job);
  if (loads.uplinks.empty()) {
    return;
  }
  const auto [port, busiest] =
      *std::ranges::max_element(loads.uplinks, {}, [](const auto& entry) { return entry.second; });
  if (busiest < worth_a_note * loads.hosts) {
    return;
  }
  // What that port would carry, were the load spread evenly over its switch's working uplinks.
  const auto [lower, upper] = context.link(port);
  const Role tier = find_node(context.plan, upper.node)->role;
  const std::optional<int> plane = find_node(context.plan, port.node)->plane;
  Seconds sum{};
  int cables = 0;
  for (const Cable& cable : context.plan.cables) {
    const Port& out = port == lower ? cable.a : cable.b;
    if (cable.a.node != lower.node || context.unsound.contains(out)) {
      continue;
    }
    if (const Node& above = *find_node(context.plan, cable.b.node);
        above.role == tier && above.plane == plane) {
      sum += loads.uplinks.contains(out) ? loads.uplinks.at(out) : Seconds{};
      ++cables;
    }
  }
  const Seconds even = cables > 0 ? sum / cables : busiest;
  if (busiest >= worth_a_note * even) {
    Finding& note =
        context.diagnosis.notes.emplace_back(context.about(FindingKind::ecmp_collision, {port}));
    note.summary = fmt::format("{}: ECMP put {} QPs on {}, {:.1f} times its even share", job.name,
                               loads.flows.at(port), to_string(port), busiest / even);
    note.evidence =
        fmt::format("their payload keeps it busy {:.1f} times as long as any host's port",
                    busiest / loads.hosts);
    note.remedy = "use more QPs a connection, or faster uplinks";
  }
  if (even >= worth_a_note * loads.hosts) {
    context.diagnosis.notes.push_back(
        {.kind = FindingKind::oversubscription,
         .nodes = {lower.node},
         .summary = fmt::format("{}: the uplinks of {} are oversubscribed {:.1f} to 1", job.name,
                                lower.node, even / loads.hosts),
         .evidence = "even if spread evenly, its payload keeps them busy that much longer than any "
                     "host's port",
         .remedy = "add uplinks, or keep more of the traffic within a leaf"});
  }
}

void note_placement(DiagnosisContext& context, const JobEvidence& job) {
  std::map<int, std::set<int>> successors;
  std::set<int> leaving;
  std::set<std::string> leaves;
  for (const FlowEvidence& flow : job.flows) {
    const std::string leaf = planned_leaf(context, job.rank_ports.at(flow.from).front());
    successors[flow.from].insert(flow.to);
    leaves.insert(leaf);
    if (leaf != planned_leaf(context, job.rank_ports.at(flow.to).front())) {
      leaving.insert(flow.from);
    }
  }
  const bool is_ring =
      std::ranges::all_of(successors, [](const auto& entry) { return entry.second.size() == 1; });
  if (is_ring && leaving.size() > leaves.size()) {
    context.diagnosis.notes.push_back(
        {.kind = FindingKind::placement,
         .ranks = {leaving.begin(), leaving.end()},
         .summary = fmt::format("{}: {} of its hops change leaf, and {} would do", job.name,
                                leaving.size(), leaves.size()),
         .evidence = "neighbours in the ring sit on different leaves",
         .remedy = "number ranks leaf by leaf: packed placement, or Slurm with the rendered "
                   "topology.conf"});
  }
}

void note_spine_shift(DiagnosisContext& context, const JobEvidence& job) {
  double all = 0;
  double planned = 0;
  double actual = 0;
  std::set<Port> detours;
  for (const FlowEvidence& flow : job.flows) {
    const auto bytes = static_cast<double>(flow.payload.count);
    const bool should_climb =
        planned_leaf(context, flow.path.from) != planned_leaf(context, flow.path.to);
    const bool climbs = flow.path.hops.size() > 2;
    all += bytes;
    planned += should_climb ? bytes : 0;
    actual += climbs ? bytes : 0;
    if (climbs && !should_climb) {
      detours.insert(flow.path.hops[1]);
    }
  }
  if (actual > planned) {
    Finding& note =
        context.diagnosis.notes.emplace_back(context.about(FindingKind::spine_shift, detours));
    note.summary = fmt::format("{}: {} of its payload crosses a spine, where the plan has {}",
                               job.name, percent(actual / all), percent(planned / all));
    note.evidence = "ports that should share a leaf reach each other through the spines";
    note.remedy = "put each rail's cables back in its own leaf";
  }
}

/// Of a probe that took the same cables between switches, if there is one.
Seconds one_way_delay(const DiagnosisContext& context, const Path& path) {
  const auto middle = [](const Path& whole) {
    return std::vector(whole.hops.begin() + 1, whole.hops.end() - 1);
  };
  Seconds delay =
      context.plan.hop_latency * context.plan.dilation * static_cast<double>(path.hops.size());
  for (const Probe& probe : context.survey.probes) {
    if (probe.delay && probe.path.hops.size() == path.hops.size() && path.hops.size() > 1 &&
        middle(probe.path) == middle(path) &&
        (path.hops.size() > 2 || probe.path.hops == path.hops)) {
      delay = std::max(delay, *probe.delay);
    }
  }
  return delay;
}

void note_window(DiagnosisContext& context, const JobEvidence& job) {
  constexpr std::uint64_t window_packets = 128;
  /// rxe asks for an acknowledgement about twice a window, so at worst it keeps half of one moving.
  constexpr double near_the_limit = 0.45;
  const Bytes window{window_packets * job.path_mtu};
  const Seconds time = *job.time * job.iterations;
  const auto& probes = context.survey.probes;
  const auto farthest = std::ranges::max_element(probes, {}, &Probe::delay);
  for (const FlowEvidence& flow : job.flows) {
    const double windows =
        static_cast<double>(flow.payload.count) / static_cast<double>(window.count);
    if (farthest == probes.end() || windows < 1 ||
        2 * farthest->delay.value_or(Seconds{}) * windows < near_the_limit * time) {
      continue;
    }
    const Seconds round_trip = 2 * one_way_delay(context, flow.path) / context.plan.dilation;
    if (round_trip * context.plan.dilation * windows >= near_the_limit * time &&
        round_trip > window / context.planned_rate(flow.path.from)) {
      context.diagnosis.notes.push_back(
          {.kind = FindingKind::window,
           .ranks = {flow.from, flow.to},
           .summary = fmt::format(
               "{}: Soft-RoCE's window is the limit, and a hardware NIC may be faster", job.name),
           .evidence =
               fmt::format("a QP keeps {} in flight, which over a round trip of {} is {:.0f} Gb/s",
                           to_string(window), to_string(round_trip),
                           static_cast<double>(window.count) * 8 / round_trip.count() / 1e9),
           .remedy = "use more QPs a connection"});
      return;
    }
  }
}

}  // namespace

void add_notes(DiagnosisContext& context) {
  for (const StageEvidence& stage : context.evidence.stages) {
    for (const JobEvidence& job : stage.jobs) {
      if (job.time && !job.flows.empty()) {
        note_spine_shift(context, job);
        note_placement(context, job);
        note_uplinks(context, job);
      }
      if (job.time && job.soft_roce && job.path_mtu > 0) {
        note_window(context, job);
      }
    }
  }
}

}  // namespace railyard
