#include "tests/unit/analysis/diagnose/healthy_survey.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "controller/model/observation/probe_plan.hpp"

namespace railyard {
namespace {

using NextHops = std::map<std::string, std::vector<Port>>;

NextHops shortest_paths_to(const Fabric& fabric, const Port& destination) {
  const Port& last = find_cable(fabric.cables, destination)->b;
  NextHops hops{{last.node, {last}}};
  std::map<std::string, int> distances{{last.node, 0}};
  for (std::deque queue{last.node}; !queue.empty(); queue.pop_front()) {
    for (const Cable& cable : fabric.cables) {
      for (const auto& [near, far] : {std::pair(cable.a, cable.b), {cable.b, cable.a}}) {
        if (near.node == queue.front() && !is_host(fabric, far.node)) {
          if (distances.try_emplace(far.node, distances[near.node] + 1).second) {
            queue.push_back(far.node);
          }
          if (distances[far.node] > distances[near.node]) {
            hops[far.node].push_back(far);
          }
        }
      }
    }
  }
  return hops;
}

void add_paths(const Fabric& fabric, const NextHops& hops, const TracedPath& so_far,
               Survey& survey) {
  const Port& end =
      far_end(*find_cable(fabric.cables, so_far.path.hops.back()), so_far.path.hops.back());
  if (end == so_far.path.to) {
    survey.paths.push_back(so_far);
    return;
  }
  for (const Port& hop : hops.at(end.node)) {
    TracedPath longer = so_far;
    longer.path.hops.push_back(hop);
    longer.labels /= static_cast<int>(hops.at(end.node).size());
    add_paths(fabric, hops, longer, survey);
  }
}

}  // namespace

Survey healthy_survey(const Fabric& fabric) {
  Survey survey;
  for (const Node& node : fabric.nodes) {
    survey.lldp.nodes.push_back(node.name);
  }
  for (const Cable& cable : fabric.cables) {
    survey.lldp.neighbours.push_back({cable.b, cable.a});
    for (const Port& end : {cable.a, cable.b}) {
      survey.ports.push_back({end, true, cable.mtu});
      survey.links.push_back({end, far_end(cable, end), 100_KiB, 1200});
      if (!is_host(fabric, cable.a.node)) {
        survey.sessions.push_back({end, "Established", 5});
      }
    }
  }
  for (const HostPort& to : fabric.host_ports) {
    const NextHops hops = shortest_paths_to(fabric, to.port);
    for (const auto& [node, ports] : hops) {
      Forwarding& row = survey.routes.emplace_back(Forwarding{node, to.port});
      std::ranges::transform(ports, std::back_inserter(row.ports), &Port::name);
    }
    for (const HostPort& from : fabric.host_ports) {
      if (from.plane == to.plane && from.port.node != to.port.node) {
        add_paths(fabric, hops, {{from.port, to.port, 0, {from.port}, true}, 16}, survey);
      }
    }
    survey.gids.push_back({to.port, to.address, {{0, "fe80::1", true}, {1, to.address, true}}});
  }
  survey.probes = choose_probes(survey.paths);
  for (Probe& probe : survey.probes) {
    probe = {probe.path, 3, 3, Seconds{1e-4}};
  }
  return survey;
}

}  // namespace railyard
