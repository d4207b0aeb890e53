#include "controller/input/files/fabric_places.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/input/files/scenario_tables.hpp"

namespace railyard {

Port read_port(const Value& value, const Fabric& fabric) {
  const std::string given(trim(value.as_string()));
  std::vector<Port> matches;
  Names all;
  Names on_node;
  for (const auto& cable : fabric.cables) {
    for (const Port& end : {cable.a, cable.b}) {
      all.push_back(to_string(end));
      if (all.back() == given) {
        return end;
      }
      if (lower(all.back()) == lower(given)) {
        matches.push_back(end);
      }
      if (lower(end.node) == lower(given.substr(0, given.find(':')))) {
        on_node.push_back(all.back());
      }
    }
  }
  if (matches.size() == 1) {
    return matches.front();
  }
  const Names hosts = host_names(fabric);
  const std::string extent = on_node.empty() && fabric.generated
                                 ? fmt::format(": fabric \"{}\" has hosts {} to {}", fabric.name,
                                               hosts.front(), hosts.back())
                                 : "";
  value.fail("no cable at {}{}; {}", in_quotes(given), extent,
             suggest(given, on_node.empty() ? all : on_node));
}

std::vector<Port> read_swapped_ports(const Value& value, const Fabric& fabric) {
  const auto items = value.as_list();
  if (items.size() != 2) {
    value.fail("a swap takes two ports, not {}; name the two that exchange cables", items.size());
  }
  std::vector ports{read_port(items[0], fabric), read_port(items[1], fabric)};
  if (find_cable(fabric.cables, ports[0]) == find_cable(fabric.cables, ports[1])) {
    value.fail("both ports are on the same cable; name ports of two cables");
  }
  return ports;
}

int read_plane(const Value& value, const Fabric& fabric) {
  Names planes;
  for (int plane = 0; plane < plane_count(fabric); ++plane) {
    planes.push_back(plane_name(plane));
  }
  if (value.type == Value::Type::integer) {
    value.fail("planes are named by letters; write plane = \"a\" for the first");
  }
  return static_cast<int>(value.as_choice(planes, "plane"));
}

std::string read_node(const Value& value, const Fabric& fabric) {
  return fabric.nodes[value.as_choice(names_of(fabric.nodes), "node")].name;
}

std::string read_switch(const Value& value, const Fabric& fabric) {
  std::string node = read_node(value, fabric);
  if (is_host(fabric, node)) {
    value.fail("\"{}\" is a host; name a switch", node);
  }
  return node;
}

const HostPort& read_host_port(const Value& value, const Fabric& fabric, int plane) {
  if (value.as_string().find(':') == std::string::npos) {
    const Names hosts = host_names(fabric);
    const std::string& host = hosts[value.as_choice(hosts, "host")];
    return *std::ranges::find_if(fabric.host_ports, [&](const HostPort& port) {
      return port.port.node == host && port.plane == plane;
    });
  }
  const HostPort* port = find_host_port(fabric, read_port(value, fabric));
  if (port == nullptr) {
    value.fail("{} is not a host's port; name one such as \"{}\"", in_quotes(value.text),
               fabric.host_ports.front().port);
  }
  return *port;
}

}  // namespace railyard
