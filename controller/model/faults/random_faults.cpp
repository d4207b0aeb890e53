#include "controller/model/faults/random_faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace railyard {

double FaultDraw::between(double least, double most) {
  constexpr std::uint64_t steps = 1000;
  return least + (most - least) * static_cast<double>(random_() % (steps + 1)) / steps;
}

std::vector<std::string> FaultDraw::nodes(std::initializer_list<Role> roles) const {
  std::vector<std::string> names;
  for (const Node& node : fabric_.nodes) {
    if (std::ranges::count(roles, node.role) > 0) {
      names.push_back(node.name);
    }
  }
  return names;
}

std::vector<std::string> FaultDraw::kinds() const {
  std::vector<std::string> kinds{"rate",      "loss", "corrupt",    "delay",    "down",
                                 "blackhole", "flap", "mtu",        "swap",     "switch_down",
                                 "config",    "ecmp", "background", "straggler"};
  if (plane_count(fabric_) > 1) {
    kinds.emplace_back("plane_down");
  }
  return kinds;
}

DrawnFault FaultDraw::on_cable(const std::string& kind, const std::string& keys,
                               bool has_direction) {
  const Cable& cable = pick(fabric_.cables);
  const std::string end = to_string(random_() % 2 == 0 ? cable.a : cable.b);
  const std::string direction = has_direction ? pick<std::string>({"both", "tx", "rx"}) : "both";
  return {kind, fmt::format(R"(link = "{}", direction = "{}"{})", end, direction, keys), {end}};
}

DrawnFault FaultDraw::swap() {
  for (;;) {
    const Cable& first = pick(fabric_.cables);
    const Cable& second = pick(fabric_.cables);
    const auto role = [&](const Cable& cable) { return find_node(fabric_, cable.a.node)->role; };
    if (&first != &second && role(first) == role(second)) {
      const std::vector ends{to_string(first.a), to_string(second.a)};
      return {"swap", fmt::format(R"(links = ["{}", "{}"])", ends[0], ends[1]), ends};
    }
  }
}

DrawnFault FaultDraw::config() {
  const bool ipv4 = fabric_.address_family == AddressFamily::ipv4;
  const std::string family =
      fmt::format(R"("router bgp", "address-family {} unicast")", ipv4 ? "ipv4" : "ipv6");
  const Node& node = *find_node(fabric_, pick(nodes({Role::leaf, Role::spine, Role::core})));
  std::vector<std::string> choices{
      R"("no router bgp")", R"("router bgp", "bgp shutdown")",
      fmt::format(R"("{} prefix-list none deny any", {}, "neighbor fabric prefix-list none {}")",
                  ipv4 ? "ip" : "ipv6", family, pick<std::string>({"in", "out"}))};
  std::vector<std::string> sessions;
  for (const Cable& cable : fabric_.cables) {
    if (!is_host(fabric_, cable.a.node) &&
        (cable.a.node == node.name || cable.b.node == node.name)) {
      sessions.push_back((cable.a.node == node.name ? cable.a : cable.b).name);
    }
  }
  choices.push_back(fmt::format(R"("router bgp", "neighbor {} shutdown")", pick(sessions)));
  if (node.role == Role::leaf) {
    choices.push_back(family + R"(, "maximum-paths 1")");
  } else {
    const HostPort* host = &pick(fabric_.host_ports);
    for (; host->plane != node.plane; host = &pick(fabric_.host_ports)) {
    }
    choices.push_back(
        fmt::format(R"("{} route {} blackhole")", ipv4 ? "ip" : "ipv6", host->subnet));
  }
  return {
      "config", fmt::format(R"(node = "{}", vtysh = [{}])", node.name, pick(choices)), {node.name}};
}

DrawnFault FaultDraw::ecmp() {
  if (!nodes({Role::core}).empty() && random_() % 2 == 0) {
    return {"ecmp", fmt::format("seed = {}", 1 + random_() % 1000), nodes({Role::spine})};
  }
  const std::string leaf = pick(nodes({Role::leaf}));
  return {"ecmp", fmt::format(R"(node = "{}", hash = "addresses")", leaf), {leaf}};
}

DrawnFault FaultDraw::background() {
  for (;;) {
    const HostPort& from = pick(fabric_.host_ports);
    const HostPort& to = pick(fabric_.host_ports);
    if (from.plane == to.plane && from.port.node != to.port.node) {
      return {
          "background",
          fmt::format(R"(from = "{}", to = "{}", size = "{:.0f}KiB", period = "{:.1f}s")",
                      to_string(from.port), to_string(to.port), between(128, 1024), between(1, 3)),
          {to_string(from.port)}};
    }
  }
}

DrawnFault FaultDraw::draw(const std::string& kind) {
  if (kind == "rate") {
    return on_cable(kind, fmt::format(", factor = {:.2f}", between(0.1, 0.8)), true);
  }
  if (kind == "loss" || kind == "corrupt") {
    return on_cable(kind, fmt::format(", percent = {:.2f}", 0.5 * std::pow(10, between(0, 1))),
                    true);
  }
  if (kind == "delay") {
    return on_cable(kind, fmt::format(R"(, time = "{:.1f}us")", between(0.5, 5)), true);
  }
  if (kind == "down" || kind == "blackhole") {
    return on_cable(kind, "", kind == "blackhole");
  }
  if (kind == "flap") {
    return on_cable(kind, fmt::format(R"(, period = "{:.1f}s")", between(1, 8)), false);
  }
  if (kind == "mtu") {
    return on_cable(kind, fmt::format(", bytes = {}", pick<int>({1500, 2200, 4000})), true);
  }
  if (kind == "switch_down") {
    const std::string node = pick(nodes({Role::leaf, Role::spine, Role::core}));
    return {kind, fmt::format(R"(node = "{}")", node), {node}};
  }
  if (kind == "plane_down") {
    const std::string plane = plane_name(pick(fabric_.host_ports).plane);
    return {kind, fmt::format(R"(plane = "{}")", plane), {fmt::format("spine-{}1", plane)}};
  }
  if (kind == "straggler") {
    const auto rank = random_() % (fabric_.host_ports.size() / plane_count(fabric_));
    return {kind,
            fmt::format(R"(rank = {}, time = "{:.0f}us")", rank, between(2, 30)),
            {fmt::format("rank {}", rank)}};
  }
  if (kind == "swap") {
    return swap();
  }
  if (kind == "config") {
    return config();
  }
  return kind == "ecmp" ? ecmp() : background();
}

}  // namespace railyard
