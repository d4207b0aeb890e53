#include "controller/analysis/diagnose/dead_ends.hpp"

#include <algorithm>
#include <deque>

#include "common/ip_prefix.hpp"
#include "common/lists.hpp"

namespace railyard {

DeadEndSearch::DeadEndSearch(const Routers& routers, const std::set<Port>& avoided)
    : routers_(routers), context_(routers.context), avoided_(avoided) {
  for (const Cable& cable : context_.plan.cables) {
    ports_[cable.a.node].push_back(cable.a);
    ports_[cable.b.node].push_back(cable.b);
  }
}

bool DeadEndSearch::is_routed(const Port& port) const {
  const auto& addresses = routers_.at(port.node).state.addresses;
  return addresses.contains(port.name) &&
         (!addresses.at(port.name).empty() || routers_.end_at(port).session != nullptr);
}

const KernelRoute* DeadEndSearch::route_at(const std::string& node, const Port& to) const {
  const KernelRoute* route = routers_.at(node).route_to(routers_.address_of(to));
  return route != nullptr && !route->ports.empty() ? route : nullptr;
}

std::optional<std::string> DeadEndSearch::dead_end(const Port& from, const Port& to) const {
  // A host's port may be in a bridge that has the gateway's address.
  Port at = context_.peer(from);
  const KernelRoute* back = route_at(at.node, from);
  if (!is_routed(at) && (back == nullptr || !back->connected)) {
    return std::nullopt;
  }
  for (std::set<std::string> passed; passed.insert(at.node).second;) {
    const KernelRoute* route = route_at(at.node, to);
    if (route == nullptr) {
      break;
    }
    const Port out{at.node, route->ports.front()};
    if (std::ranges::count(ports_.at(at.node), out) == 0) {
      return std::nullopt;
    }
    at = context_.peer(out);
    if (is_host(context_.plan, at.node) || !is_routed(at)) {
      return std::nullopt;
    }
  }
  return at.node;
}

std::map<std::string, int> DeadEndSearch::distances_from(const Port& destination) const {
  const std::string& first = context_.peer(destination).node;
  std::map<std::string, int> distances{{first, 1}};
  for (std::deque<std::string> queue{first}; !queue.empty(); queue.pop_front()) {
    for (const Port& out : ports_.at(queue.front())) {
      const std::string& next = context_.peer(out).node;
      if (!is_host(context_.plan, next) &&
          distances.try_emplace(next, distances.at(out.node) + 1).second) {
        queue.push_back(next);
      }
    }
  }
  return distances;
}

std::vector<Port> DeadEndSearch::gaps_between(const Port& from, const Port& to) const {
  const auto start = dead_end(from, to);
  const auto distances = distances_from(to);
  if (!start || !distances.contains(*start) || routers_.address_of(to).empty()) {
    return {};
  }
  std::vector<Port> gaps;
  std::set<std::string> searched;
  for (std::deque<std::string> queue{*start}; !queue.empty(); queue.pop_front()) {
    for (const Port& port : ports_.at(queue.front())) {
      const Port& far = context_.peer(port);
      if (avoided_.contains(port) ||
          (far != to && value_or(distances, far.node, -1) != distances.at(port.node) - 1)) {
        continue;
      }
      const KernelRoute* route = route_at(far.node, to);
      if (far == to || (route != nullptr && length_of_prefix(route->prefix) > 0)) {
        gaps.push_back(port);
      } else if (is_routed(far) && searched.insert(far.node).second) {
        queue.push_back(far.node);
      }
    }
  }
  return gaps;
}

}  // namespace railyard
