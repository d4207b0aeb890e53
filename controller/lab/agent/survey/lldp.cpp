#include "controller/lab/agent/survey/lldp.hpp"

#include <algorithm>
#include <thread>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/system/namespaces.hpp"

namespace railyard {
namespace {

constexpr int greetings = 3;
/// lldpd waits a second before it sends on a port that has changed.
constexpr Seconds greeting_time{1.5};

/// Parses lldpcli's output, in which a line such as "lldp.swp1.chassis.name=h1" is followed by one
/// such as "lldp.swp1.port.ifname=r0a".
std::vector<Neighbour> parse_neighbours(const std::string& node, const std::string& text) {
  constexpr std::string_view prefix = "lldp.";
  constexpr std::string_view system_key = ".chassis.name=";
  constexpr std::string_view port_key = ".port.ifname=";
  std::vector<Neighbour> found;
  std::string system;
  for (const auto& line : split(text, '\n')) {
    if (const auto at = line.find(system_key); at != std::string::npos) {
      system = line.substr(at + system_key.size());
    } else if (const auto end = line.find(port_key); end != std::string::npos) {
      found.push_back({{node, line.substr(prefix.size(), end - prefix.size())},
                       {system, line.substr(end + port_key.size())}});
    }
  }
  return found;
}

}  // namespace

void LldpClient::start_daemons() {
  // lldpd takes a new interface for the old one of that name, and keeps its neighbour for minutes.
  constexpr const char* restart =
      "if [ -f /run/lldpd.pid ]; then read -r pid </run/lldpd.pid; kill $pid;"
      " while [ -e /proc/$pid/fd/0 ]; do sleep 0.1; done; fi; exec lldpd -k -i -I '*,!roce*,!ifb*'";
  bool started = false;
  for (auto& [name, node] : lab_.nodes) {
    const auto indexes =
        transformed(node.netlink.interfaces(), [](const auto& port) { return port.second.index; });
    if (std::exchange(started_with_[name], indexes) != indexes &&
        fs::exists(path_inside(node.pid, "/usr/bin/railyard-start-frr")) &&
        run(lab_.command(name, {"sh", "-c", restart})).status == 0) {
      running_.insert(name);
      started = true;
    }
  }
  if (started) {
    std::this_thread::sleep_for(greeting_time);
  }
}

void LldpClient::ask(const std::string& node) {
  std::vector<std::pair<int, int>> ports;
  for (const auto& [name, interface] : lab_.nodes.at(node).netlink.interfaces()) {
    ports.emplace_back(interface.index, interface.carrier_changes);
  }
  if (std::exchange(asked_at_[node], ports) != ports) {
    tables_[node] = parse_neighbours(
        node,
        run(lab_.command(node, {"lldpcli", "-f", "keyvalue", "show", "neighbors", "summary"})).out);
  }
}

std::set<std::string> LldpClient::unheard() {
  std::set<std::string> silent;
  std::set<std::string> asked;
  std::map<std::string, std::map<std::string, Interface>> interfaces;
  for (const Cable& cable : lab_.wiring.cables) {
    // One end of each cable is enough, and this end is a switch wherever there is one.
    const std::string& node = cable.b.node;
    if (running_.contains(node) && running_.contains(cable.a.node)) {
      if (asked.insert(node).second) {
        ask(node);
        interfaces[node] = lab_.nodes.at(node).netlink.interfaces();
      }
      if (interfaces[node][cable.b.name].carrier &&
          std::ranges::count(tables_[node], cable.b, &Neighbour::port) == 0) {
        silent.insert(cable.a.node);
        asked_at_.erase(node);
      }
    }
  }
  std::erase_if(tables_, [&](const auto& entry) { return !asked.contains(entry.first); });
  std::erase_if(asked_at_, [&](const auto& entry) { return !asked.contains(entry.first); });
  return silent;
}

Lldp LldpClient::neighbours() {
  start_daemons();
  auto silent = unheard();
  for (int attempt = 0; attempt < greetings && !silent.empty(); ++attempt) {
    for (const auto& node : silent) {
      run(lab_.command(node, {"lldpcli", "update"}));
    }
    std::this_thread::sleep_for(greeting_time);
    silent = unheard();
  }
  Lldp lldp{.nodes = {running_.begin(), running_.end()}};
  for (const auto& [node, table] : tables_) {
    append(lldp.neighbours, table);
  }
  return lldp;
}

}  // namespace railyard
