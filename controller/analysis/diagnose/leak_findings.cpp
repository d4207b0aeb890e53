// Finds routes that lead from one plane into another. Planes share no switch, so such a route
// either comes through a host that passes on what it has learned, or starts at a switch that
// originates it. Following its next hops back finds the one node at fault among the many that have
// the route.
#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "controller/analysis/diagnose/route_policy.hpp"
#include "controller/analysis/diagnose/routers.hpp"

namespace railyard {
namespace {

using LeakedRoutes = std::map<std::pair<std::string, Port>, const Forwarding*>;

struct Leak {
  std::set<std::string> switches;  ///< The switches that have leaked routes.
  std::set<Port> entries;          ///< The ports of a host by which the routes enter their plane.
  Port destination;                ///< One host port whose route leaks.
};

/// Returns where a leaked route enters the plane: a host's port, or a switch without a port's name.
Port entry_of(const DiagnosisContext& context, const LeakedRoutes& leaked,
              const Forwarding& start) {
  std::set<std::string> passed;
  const Forwarding* row = &start;
  while (passed.insert(row->node).second && !row->ports.empty() &&
         find_cable(context.plan.cables, {row->node, row->ports.front()}) != nullptr) {
    const Port& next = context.peer({row->node, row->ports.front()});
    if (is_host(context.plan, next.node) && context.plan.host_routing == HostRouting::bgp) {
      return next;
    }
    const auto onward = leaked.find({next.node, row->destination});
    if (onward == leaked.end()) {
      break;
    }
    row = onward->second;
  }
  return {row->node, ""};
}

/// The routers' own tables know better than the next hops do, as a static route can point anywhere.
Port entry_by_tables(const Routers& routers, const Forwarding& row, const Port& otherwise) {
  const Router& router = routers.at(row.node);
  const KernelRoute* route = router.route_to(routers.address_of(row.destination));
  if (route != nullptr && !route->from_bgp) {
    return {row.node, ""};
  }
  const BgpPath* best = route != nullptr ? router.best_path(route->prefix) : nullptr;
  const PathHistory history = best != nullptr ? history_of(routers, router, *best) : PathHistory{};
  const bool passes_a_host = std::ranges::any_of(history.routers, [&](const Router* step) {
    return is_host(routers.context.plan, step->name);
  });
  return history.reaches_origin && !passes_a_host ? Port{history.routers.back()->name, ""}
                                                  : otherwise;
}

void add_line_of_leak(Finding& finding, const Routers& routers, const Leak& leak) {
  const Router& router = routers.at(finding.nodes.front());
  const std::string address = routers.address_of(leak.destination);
  const Router& learner =
      leak.entries.empty() ? router : routers.far_end_of(*leak.entries.begin()).router;
  const KernelRoute* route = learner.route_to(address);
  for (const std::string& name : leak.switches) {
    route = route != nullptr ? route : routers.at(name).route_to(address);
  }
  if (route == nullptr) {
    return;
  }
  const Statement* line = nullptr;
  if (leak.entries.empty()) {
    line = route->from_bgp ? nullptr : line_of_route(router, *route);
    line = line != nullptr ? line : originating_line(router, route->prefix);
  } else if (const SessionEnd end = routers.end_at(*leak.entries.begin()); end.session != nullptr) {
    const BgpPath* best = router.best_path(route->prefix);
    const auto rulings = apply_policies(router.config, end.session->name, "out",
                                        {route->prefix, best != nullptr ? best->as_path : ""});
    finding.evidence +=
        fmt::format("; {} advertises {} on {}, {}", router.name, route->prefix, end.port.name,
                    rulings.empty() ? "where it has no outbound filter"
                                    : "and its " + rulings[0].policy + " permits that");
    line = rulings.size() == 1 ? rulings[0].line : nullptr;
  }
  if (line != nullptr) {
    finding.config = router.config.locate(*line);
  }
}

}  // namespace

void examine_leaks(DiagnosisContext& context, const Routers& routers) {
  const Fabric& plan = context.plan;
  // A cable that joins two planes leaks routes through no fault of any router.
  if (plane_count(plan) < 2 || context.found(FindingKind::swap) ||
      context.found(FindingKind::misplaced) || context.found(FindingKind::unexpected)) {
    return;
  }
  LeakedRoutes leaked;
  for (const Forwarding* row : routes_between_planes(plan, context.survey)) {
    leaked[{row->node, row->destination}] = row;
  }
  std::map<std::string, Leak> leaks;
  for (const auto& [key, row] : leaked) {
    Port entry = entry_of(context, leaked, *row);
    entry = routers.empty() ? entry : entry_by_tables(routers, *row, entry);
    Leak& leak = leaks[entry.node];
    leak.switches.insert(row->node);
    if (!entry.name.empty()) {
      leak.entries.insert(entry);
    }
    if (entry.name.empty() || entry == *leak.entries.begin()) {
      leak.destination = row->destination;
    }
  }
  for (const auto& [node, leak] : leaks) {
    Finding finding{
        .kind = FindingKind::config,
        .nodes = {node},
        .summary = node + " leaks routes between planes",
        .evidence =
            fmt::format("{} {} routes to another plane's hosts, such as {}, that come from {}",
                        join({leak.switches.begin(), leak.switches.end()}, ", "),
                        leak.switches.size() == 1 ? "has" : "have", leak.destination, node),
        .remedy =
            leak.entries.empty()
                ? "remove the static routes or announcements that cover another plane's prefix"
                : "let each port of the host announce only its own address"};
    if (!routers.empty()) {
      add_line_of_leak(finding, routers, leak);
    }
    context.findings.push_back(std::move(finding));
  }
}

std::vector<const Forwarding*> routes_between_planes(const Fabric& plan, const Survey& survey) {
  std::map<Port, int> planes;
  for (const HostPort& host : plan.host_ports) {
    planes[host.port] = host.plane;
  }
  std::vector<const Forwarding*> rows;
  for (const Forwarding& row : survey.routes) {
    if (!row.by_default && find_node(plan, row.node)->plane != planes.at(row.destination)) {
      rows.push_back(&row);
    }
  }
  return rows;
}

}  // namespace railyard
