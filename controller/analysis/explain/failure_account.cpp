// Finds which findings made a job fail. Some leave a queue pair no way to work, such as a dead
// cable at its host or a black hole on its path. Others only may stop it, such as heavy loss or an
// outage that has ended. Those are named only if none of the first kind is there, and if the job's
// NICs really used up their retries.
#include <algorithm>
#include <bit>
#include <deque>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/analysis/diagnose/context.hpp"
#include "controller/analysis/explain/account.hpp"

namespace railyard {
namespace {

using Causes = std::set<std::size_t>;

/// Returns true if the plan has no way between the path's ends without the `removed` ports.
bool is_cut(const Fabric& plan, const Path& path, const std::set<Port>& removed) {
  std::multimap<std::string, std::pair<Port, Port>> exits;
  for (const Cable& cable : plan.cables) {
    if (!removed.contains(cable.a) && !removed.contains(cable.b)) {
      exits.insert({{cable.a.node, {cable.a, cable.b}}, {cable.b.node, {cable.b, cable.a}}});
    }
  }
  std::set<std::string> reached;
  for (std::deque queue{path.from.node}; !queue.empty(); queue.pop_front()) {
    const auto [first, last] = exits.equal_range(queue.front());
    for (auto exit = first; exit != last; ++exit) {
      const auto& [out, in] = exit->second;
      if (queue.front() == path.from.node && out != path.from) {
        continue;
      }
      if (in == path.to) {
        return false;
      }
      if (!is_host(plan, in.node) && reached.insert(in.node).second) {
        queue.push_back(in.node);
      }
    }
  }
  return true;
}

/// Returns the findings that leave a path without a route. They are, in order of certainty: those
/// whose cables each separate its ends, those at the node where it stops, those that separate its
/// ends only together, and a finding about routes that has no rival.
Causes why_unroutable(const JobView& view, const Path& path) {
  const Fabric& plan = view.evidence.plan;
  Causes cutting;
  Causes at_the_end;
  Causes all;
  std::set<Port> all_ends;
  for (const std::size_t i : view.touching) {
    const Finding& finding = view.findings[i];
    if (!changes_routes(finding.kind) || finding.kind == FindingKind::ecmp ||
        !(view.still_holds(finding) || finding.kind == FindingKind::flap)) {
      continue;
    }
    const std::set<Port> ends = cable_ends_of(finding, plan);
    if (is_cut(plan, path, ends)) {
      cutting.insert(i);
    } else if (finding.kind == FindingKind::config && contains(finding.nodes, view.end_of(path))) {
      at_the_end.insert(i);
    }
    all.insert(i);
    all_ends.insert(ends.begin(), ends.end());
  }
  if (!cutting.empty() || !at_the_end.empty()) {
    return cutting.empty() ? at_the_end : cutting;
  }
  return all.size() == 1 || is_cut(plan, path, all_ends) ? all : Causes{};
}

/// Returns true if the finding's cable is too small for the packets of a queue pair that crosses
/// it. A queue pair suits its packets to the MTUs of its two hosts, and knows of no other.
bool stops_packets(const JobView& view, const Finding& finding) {
  constexpr int largest_payload = 4096;
  constexpr int room_for_headers = 80;
  constexpr int least_headers = 44;
  if (view.paths_are_hidden || finding.links.empty()) {
    return !view.job.sockets;
  }
  std::map<Port, int> mtus;
  for (const PortState& state : view.evidence.survey.ports) {
    mtus[state.port] = state.mtu;
  }
  const auto& [near, far] = finding.links.front();
  const int room = std::min(mtus[near], mtus[far]);
  const std::set<Port> ends{near, far};
  return std::ranges::any_of(view.job.paths, [&](const Path& path) {
    const auto fitting =
        static_cast<unsigned>(std::min(mtus[path.from], mtus[path.to]) - room_for_headers);
    const int payload = std::min(largest_payload, static_cast<int>(std::bit_floor(fitting)));
    return crosses(path, ends) && payload + least_headers > room;
  });
}

std::uint64_t frames_lost_to(const JobView& view, const Finding& finding) {
  std::uint64_t lost = 0;
  for (const Port& port : senders_of(finding)) {
    lost += view.counted_at(port).lost;
  }
  return lost;
}

bool lacks_a_needed_route(const JobView& view, const Finding& finding) {
  return std::ranges::any_of(view.evidence.survey.hosts, [&](const HostState& host) {
    return host.port == finding.links.front().first &&
           overlap({host.unroutable.begin(), host.unroutable.end()}, view.host_ports);
  });
}

bool is_certainly_fatal(const JobView& view, const Finding& finding) {
  using enum FindingKind;
  switch (finding.kind) {
    case gid:
    case firewall:
    case pause_storm:
      return true;
    case route:
      return lacks_a_needed_route(view, finding);
    case blackhole:
      // One that no counter shows lies inside a switch.
      return frames_lost_to(view, finding) > static_cast<std::uint64_t>(view.job.retry_count) ||
             std::ranges::none_of(view.evidence.survey.probes, [&](const Probe& probe) {
               return probe.received > 0 && crosses(probe.path, senders_of(finding));
             });
    case mtu:
      return stops_packets(view, finding);
    default:
      return false;
  }
}

bool may_be_fatal(const JobView& view, const Finding& finding) {
  using enum FindingKind;
  const auto retries = static_cast<std::uint64_t>(view.job.retry_count);
  const auto drops_packets = [&](const Port& port) {
    return view.counted_at(port).overflow() > retries;
  };
  switch (finding.kind) {
    case arp_flux:
    case timeout:
      return true;
    case mtu:
      return view.frames_over_mtu(finding) > retries;
    case loss:
    case corrupt:
      return frames_lost_to(view, finding) > retries;
    case delay:
      return std::ranges::any_of(finding.symptoms,
                                 [](const Symptom& symptom) { return symptom.jitter > Seconds{}; });
    case rate:
      return std::ranges::any_of(senders_of(finding), drops_packets);
    case qos:
      return std::ranges::any_of(view.used_ports, drops_packets);
    default:
      // An outage that has ended can have been fatal only where routes had no way around it.
      return changes_routes(finding.kind) && !view.still_holds(finding) &&
             std::ranges::any_of(view.job.paths, [&](const Path& path) {
               return is_cut(view.evidence.plan, path, cable_ends_of(finding, view.evidence.plan));
             });
  }
}

Causes certain_causes(const JobView& view) {
  Causes causes;
  std::set<std::pair<Port, Port>> tried;
  const bool can_trace = !view.paths_are_hidden || !view.job.healthy;
  for (const auto* paths : {&view.job.paths, &view.job.return_paths}) {
    for (const Path& path : *paths) {
      if (!path.arrives && can_trace && tried.emplace(path.from, path.to).second) {
        causes.merge(why_unroutable(view, path));
      }
    }
  }
  for (const std::size_t i : view.touching) {
    const Finding& finding = view.findings[i];
    const auto is_cut_off = [&](const Port& port) {
      return std::ranges::any_of(view.host_ports, [&](const Port& other) {
        return other.node != port.node && !is_cut(view.evidence.plan, {port, other}, {}) &&
               is_cut(view.evidence.plan, {port, other},
                      cable_ends_of(finding, view.evidence.plan));
      });
    };
    if (is_certainly_fatal(view, finding) ||
        (view.paths_are_hidden && changes_routes(finding.kind) && view.still_holds(finding) &&
         std::ranges::any_of(view.host_ports, is_cut_off))) {
      causes.insert(i);
    }
  }
  return causes;
}

Causes possible_causes(const JobView& view) {
  const bool used_up_retries = std::ranges::any_of(view.stage.nics, [&](const NicCounters& nic) {
    return view.host_ports.contains(nic.port) &&
           nic.retries >= static_cast<std::uint64_t>(view.job.retry_count);
  });
  Causes causes;
  bool timed_out = false;
  for (const std::size_t i : view.touching) {
    const Finding& finding = view.findings[i];
    if ((used_up_retries || changes_routes(finding.kind)) && may_be_fatal(view, finding)) {
      causes.insert(i);
      timed_out = timed_out || finding.kind == FindingKind::timeout;
    }
  }
  // A timeout that was long enough for the healthy fabric fails by whatever lengthened the queues.
  for (const std::size_t i : view.touching) {
    if (timed_out && view.job.healthy && !view.findings[i].symptoms.empty()) {
      causes.insert(i);
    }
  }
  return causes;
}

}  // namespace

Account account_for_failure(const JobView& view) {
  Causes causes = certain_causes(view);
  if (causes.empty()) {
    causes = possible_causes(view);
  }
  return {.causes = {causes.begin(), causes.end()}, .explained = causes.empty() ? 0.0 : 1.0};
}

}  // namespace railyard
