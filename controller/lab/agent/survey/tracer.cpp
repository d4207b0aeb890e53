#include "controller/lab/agent/survey/tracer.hpp"

#include <linux/rtnetlink.h>

#include <algorithm>

#include "common/lists.hpp"
#include "controller/lab/agent/nodes/inet.hpp"
#include "controller/lab/agent/nodes/ping.hpp"
#include "controller/lab/agent/survey/probe_sockets.hpp"
#include "trafficgen/schedule/flow_label.hpp"

namespace railyard {
namespace {

constexpr std::size_t most_hops = 16;
constexpr int labels_per_pair = 16;

int prefix_length(const Route& route) {
  return std::stoi(route.destination.substr(route.destination.find('/') + 1));
}

const Route* best_route(const std::vector<Route>& routes, const std::string& address) {
  const Route* best = nullptr;
  for (const Route& route : routes) {
    if (prefix_covers(route.destination, address) &&
        (best == nullptr || std::pair(prefix_length(route), best->metric) >
                                std::pair(prefix_length(*best), route.metric))) {
      best = &route;
    }
  }
  return best;
}

}  // namespace

Tracer::Tracer(const LabParts& lab, PatchPanel& panel) : lab_(lab), panel_(panel) {
  for (auto& [node, running] : lab.nodes) {
    for (const auto& [name, interface] : running.netlink.interfaces()) {
      if (interface.carrier) {
        indexes_[{node, name}] = interface.index;
        ports_[{node, interface.index}] = {node, name};
      }
    }
  }
  for (const Cable& cable : lab.wiring.cables) {
    if (indexes_.contains(cable.a) && indexes_.contains(cable.b)) {
      far_ends_[cable.a] = cable.b;
      far_ends_[cable.b] = cable.a;
    }
  }
  for (const HostPort& host : lab.host_ports) {
    addresses_[host.port] = host.address;
  }
}

void Tracer::follow(Path& path, const std::set<std::pair<std::string, int>>& seen) {
  RouteQuestion packet{0, addresses_.at(path.from), addresses_.at(path.to), path.source_port,
                       roce_udp_port};
  path.hops.clear();
  path.arrives = false;
  for (auto cable = far_ends_.find(path.from);
       cable != far_ends_.end() && path.hops.size() < most_hops;) {
    const auto& [out, in] = *cable;
    path.hops.push_back(out);
    if (addresses_.contains(in)) {
      path.arrives = in == path.to;
      return;
    }
    const auto sighted = std::ranges::find_if(seen, [&, &node = in.node](const auto& entry) {
      const auto back = ports_.contains(entry) ? far_ends_.find(ports_.at(entry)) : far_ends_.end();
      return back != far_ends_.end() && back->second.node == node;
    });
    if (sighted != seen.end()) {
      cable = far_ends_.find(far_ends_.at(ports_.at(*sighted)));
      continue;
    }
    packet.interface_index = indexes_.at(in);
    const auto next =
        ports_.find({in.node, lab_.nodes.at(in.node).netlink.route_of(packet).value_or(0)});
    cable = next == ports_.end() ? far_ends_.end() : far_ends_.find(next->second);
  }
}

void Tracer::trace(std::vector<Path>& paths) {
  if (!is_ipv6(lab_.host_ports.front().address)) {
    for (Path& path : paths) {
      follow(path);
    }
    return;
  }
  // For IPv6, Linux hashes a route query differently from the packet that it describes.
  auto probes = transformed(paths, [](const Path& path) { return Probe{path}; });
  ProbeSockets sockets(lab_, probes);
  sockets.watch_switches();
  for (std::size_t i = 0; i < probes.size(); ++i) {
    sockets.send(i, ProbeSockets::Kind::counted);
    sockets.send(i, ProbeSockets::Kind::counted);  // In case one is lost.
  }
  panel_.drain();
  const auto seen = sockets.sightings();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    follow(paths[i], seen[i]);
  }
}

std::vector<TracedPath> Tracer::explore() {
  std::vector<Path> paths;
  for (const auto& [from, to] : pairs_to_test(lab_.host_ports)) {
    for (int number = 0; number < labels_per_pair; ++number) {
      const std::uint32_t label =
          traffic::flow_label(0, {static_cast<int>(from), static_cast<int>(to)}, 0, number, false);
      Path& path = paths.emplace_back(Path{lab_.host_ports[from].port, lab_.host_ports[to].port,
                                           traffic::source_port_of(label)});
      if (number == 0) {
        follow(path);
      }
      if (path.arrives && path.hops.size() <= 2) {
        break;  // Within a leaf there is no choice.
      }
    }
  }
  trace(paths);
  std::vector<TracedPath> found;
  for (Path& path : paths) {
    const auto other_pair =
        std::find_if(found.rbegin(), found.rend(), [&](const TracedPath& other) {
          return other.path.from != path.from || other.path.to != path.to;
        });
    const auto known = std::find_if(found.rbegin(), other_pair, [&](const TracedPath& other) {
      return other.path.hops == path.hops;
    });
    ++(known != other_pair ? *known : found.emplace_back(TracedPath{std::move(path)})).labels;
  }
  return found;
}

std::vector<Forwarding> Tracer::forwarding() const {
  std::vector<Forwarding> rows;
  for (auto& [name, node] : lab_.nodes) {
    if (is_host(lab_.fabric, name)) {
      continue;
    }
    auto routes = node.netlink.routes();
    std::erase_if(routes, [](const Route& route) { return route.table != RT_TABLE_MAIN; });
    for (const HostPort& host : lab_.host_ports) {
      if (const Route* route = best_route(routes, host.address);
          route != nullptr && route->type == RTN_UNICAST) {
        rows.push_back({name, host.port, transformed(route->next_hops, &NextHop::interface),
                        prefix_length(*route) == 0});
      }
    }
  }
  return rows;
}

}  // namespace railyard
