#include "tests/system/report_samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "controller/model/faults/wiring.hpp"

namespace railyard {
namespace {

constexpr Bytes sample_payload = 64_KiB;
constexpr int sample_iterations = 5;

/// By switch, the ports that lead towards `to` in the fewest hops.
std::map<std::string, std::vector<Port>> ways_to(const Port& to, const std::map<Port, Port>& peers,
                                                 const std::set<std::string>& hosts) {
  std::map<std::string, std::vector<Port>> ways{{peers.at(to).node, {peers.at(to)}}};
  std::map<std::string, int> distances{{peers.at(to).node, 0}};
  for (std::deque next{peers.at(to).node}; !next.empty(); next.pop_front()) {
    const int distance = distances[next.front()] + 1;
    for (auto end = peers.lower_bound({next.front(), ""});
         end != peers.end() && end->first.node == next.front(); ++end) {
      const Port& peer = end->second;
      if (!hosts.contains(peer.node) && distances.emplace(peer.node, distance).second) {
        next.push_back(peer.node);
      }
      if (!hosts.contains(peer.node) && distances[peer.node] == distance) {
        ways[peer.node].push_back(peer);
      }
    }
  }
  return ways;
}

WorkloadResult sample_workload(const Fabric& fabric, const std::vector<Fault>& faults) {
  WorkloadResult workload{.asked = {.name = "all-to-all", .iterations = sample_iterations}};
  std::map<Port, Port> peers;
  for (const Cable& cable : wiring_under(fabric, faults).cables) {
    peers.insert({{cable.a, cable.b}, {cable.b, cable.a}});
  }
  const Names names = host_names(fabric);
  const std::set hosts(names.begin(), names.end());
  const auto& ports = fabric.host_ports;
  const int planes = plane_count(fabric);
  std::map<Port, Bytes> sent;
  for (int to = 0; to < std::ssize(ports); ++to) {
    if (ports[to].plane == 0) {
      const std::string rail = ports.back().rail > 0 ? "/r" + std::to_string(ports[to].rail) : "";
      workload.rank_names.push_back(ports[to].port.node + rail);
    }
    const auto ways = ways_to(ports[to].port, peers, hosts);
    for (int from = to % planes; from < std::ssize(ports); from += planes) {
      const bool local = ports[from].port.node == ports[to].port.node;
      if (from != to) {
        workload.flows.push_back({from / planes, to / planes, local ? "shm" : "rxe",
                                  local ? std::nullopt : std::optional(to % planes),
                                  sample_payload});
      }
      if (local) {
        continue;
      }
      Path& path = workload.paths.emplace_back(
          Path{ports[from].port, ports[to].port, 0, {ports[from].port}, true});
      while (peers.at(path.hops.back()) != path.to) {
        const auto& choices = ways.at(peers.at(path.hops.back()).node);
        path.hops.push_back(choices[(from * to / 7 + path.hops.size()) % choices.size()]);
      }
      for (const Port& hop : path.hops) {
        sent[hop] += sample_payload;
      }
    }
  }
  Seconds busiest{};
  for (const auto& [from, to] : peers) {
    workload.links.push_back({from, to, sent[from]});
    busiest = std::max(busiest, sent[from] / find_cable(fabric.cables, from)->rate);
  }
  const Seconds time = busiest / sample_iterations;
  workload.ranks = static_cast<int>(workload.rank_names.size());
  workload.figures = Figures{.time = time,
                             .iteration_times = std::vector(sample_iterations, time),
                             .bus_bandwidth = 700_Gbps,
                             .efficiency = 0.9,
                             .baseline = time};
  workload.predicted.slowdown = 1;
  return workload;
}

/// Four times as long in the second and third iteration, with a queue and pauses at `port`.
void disturb(WorkloadResult& workload, const Port& port, double dilation) {
  Figures& figures = *workload.figures;
  const Seconds usual = figures.time * dilation;
  Timeline& timeline = workload.timeline.emplace(Timeline{{}, usual, usual * 9, Seconds{}});
  Seconds start{};
  for (int i = 0; i < sample_iterations; ++i) {
    const Phase phase = i < 1 ? Phase::before : i < 3 ? Phase::during : Phase::after;
    figures.iteration_times[i] *= phase == Phase::during ? 4 : 1;
    timeline.iterations.push_back({start, phase});
    start += figures.iteration_times[i] * dilation;
  }
  figures.time = start / dilation / sample_iterations;
  workload.predicted.slowdown = 2.25;
  QueueHistory& history = workload.queues.emplace_back(QueueHistory{port});
  for (std::uint64_t i = 1; i < 9; ++i) {
    history.windows.push_back(
        {usual * i, usual, usual / 2, {}, {(i - 1) << 15U}, {i << 15U}, {}, i % 2});
  }
  std::ranges::find(workload.links, port, &LinkCounters::from)->priorities = {
      {.priority = 3, .ecn_marks = 77, .pause_frames = 4, .paused = usual * 4}};
}

}  // namespace

Result sample_result(const Fabric& fabric) {
  Result result{
      .scenario = "sample",
      .fabric = fabric.name,
      .environment = {"sandbox", "netns", "6.12", "rxe", "10.3", fabric.dilation, "asic", true},
      .complete = true,
      .planned_cases = {"baseline", "slow", "miswired", "dead"},
      .plan = fabric};
  const WorkloadResult healthy = sample_workload(fabric, {});
  result.cases.push_back({.name = "baseline", .workloads = {healthy}, .diagnosed = true});

  const Cable& first = fabric.cables.front();
  CaseResult& slow = result.cases.emplace_back(CaseResult{
      .name = "slow",
      .faults = {{{.links = {first.a}, .factor = 0.25, .at_iteration = 2, .for_iterations = 2},
                  true}},
      .workloads = {healthy},
      .diagnosed = true,
      .findings = {{.kind = FindingKind::rate,
                    .links = {{first.a, first.b}},
                    .summary = to_string(first.a) + " is slow",
                    .evidence = "a queue stood before it",
                    .remedy = "replace the cable"}},
      .explanation = fmt::format("all-to-all is 2.2 times slower because {} is slow", first.a)});
  disturb(slow.workloads.front(), first.b, fabric.dilation);

  const Fault swap{.kind = FaultKind::swap,
                   .links = {fabric.cables.at(fabric.host_ports.size()).a, fabric.cables.back().a}};
  result.cases.push_back({.name = "miswired",
                          .faults = {{swap, true}},
                          .workloads = {sample_workload(fabric, {swap})}});

  const std::string last = fabric.nodes.back().name;
  CaseResult& dead = result.cases.emplace_back(
      CaseResult{.name = "dead",
                 .faults = {{{.kind = FaultKind::switch_down, .node = last}, true}},
                 .workloads = {healthy},
                 .diagnosed = true,
                 .findings = {{.kind = FindingKind::switch_down,
                               .nodes = {last},
                               .summary = last + " is down"}},
                 .explanation = "all-to-all failed because " + last + " is down"});
  dead.workloads.front().figures.reset();
  dead.workloads.front().predicted = {};
  dead.workloads.front().paths.front().arrives = false;
  dead.workloads.front().error = "retry counter exceeded";
  return result;
}

Fabric sample_own_lab(const std::string& prefix) {
  Fabric fabric{.name = prefix + "lab", .generated = false, .dilation = 1000};
  const auto connect = [&](const std::string& a, const std::string& b) {
    fabric.cables.push_back({{prefix + a, "to-" + b}, {prefix + b, "to-" + a}, 400_Gbps});
  };
  for (const std::string number : {"1", "2", "3"}) {
    const std::string host = "PC" + number;
    fabric.nodes.push_back({.name = prefix + host, .role = Role::host});
    connect(host, "router" + number);
    fabric.host_ports.push_back({fabric.cables.back().a});
  }
  for (const char* name : {"router1", "router2", "router3", "border"}) {
    fabric.nodes.push_back({.name = prefix + name});
  }
  connect("router1", "router2");
  connect("router1", "router3");
  connect("router2", "router3");
  connect("router3", "border");
  return fabric;
}

Sweep sample_sweep(const Fabric& fabric, const std::string& key, const Names& values) {
  Sweep sweep{.scenario = "sample", .keys = {{key, {key}}, {"seed", {"seed"}}}};
  const auto lab = std::make_shared<LabSource>(LabSource{.fabric = fabric});
  Result result = sample_result(fabric);
  for (const std::string& value : values) {
    for (const char* seed : {"1", "2", "3"}) {
      result.cases[1].workloads[0].figures->time *= 1.05;
      sweep.points.push_back({.values = {value, seed}, .lab = lab, .result = result});
    }
  }
  sweep.points.back().result.reset();
  return sweep;
}

}  // namespace railyard
