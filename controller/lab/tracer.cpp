#include "controller/lab/tracer.hpp"

#include <linux/rtnetlink.h>

#include <algorithm>

#include "controller/lab/inet.hpp"
#include "controller/lab/ping.hpp"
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

Tracer::Tracer(const LabParts& lab) : lab_(lab) {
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

void Tracer::trace(Path& path) {
  RouteQuestion packet{0, addresses_.at(path.from), addresses_.at(path.to), path.source_port,
                       roce_udp_port};
  path.hops.clear();
  for (auto cable = far_ends_.find(path.from);
       cable != far_ends_.end() && path.hops.size() < most_hops;) {
    const auto& [out, in] = *cable;
    path.hops.push_back(out);
    if (addresses_.contains(in)) {
      path.arrives = in == path.to;
      return;
    }
    packet.interface_index = indexes_.at(in);
    const auto next =
        ports_.find({in.node, lab_.nodes.at(in.node).netlink.route_of(packet).value_or(0)});
    cable = next == ports_.end() ? far_ends_.end() : far_ends_.find(next->second);
  }
}

std::vector<TracedPath> Tracer::explore() {
  std::vector<TracedPath> found;
  for (const auto& [from, to] : pairs_to_test(lab_.host_ports)) {
    const auto first = std::ssize(found);
    for (int number = 0; number < labels_per_pair; ++number) {
      const std::uint32_t label =
          traffic::flow_label(0, {static_cast<int>(from), static_cast<int>(to)}, 0, number, false);
      Path path{lab_.host_ports[from].port, lab_.host_ports[to].port,
                traffic::source_port_of(label)};
      trace(path);
      const bool within_a_leaf = path.arrives && path.hops.size() <= 2;
      const auto known =
          std::find_if(found.begin() + first, found.end(),
                       [&](const TracedPath& other) { return other.path.hops == path.hops; });
      ++(known != found.end() ? *known : found.emplace_back(TracedPath{std::move(path)})).labels;
      if (within_a_leaf) {
        break;
      }
    }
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
        Forwarding& row =
            rows.emplace_back(Forwarding{name, host.port, {}, prefix_length(*route) == 0});
        for (const NextHop& hop : route->next_hops) {
          row.ports.push_back(hop.interface);
        }
      }
    }
  }
  return rows;
}

}  // namespace railyard
