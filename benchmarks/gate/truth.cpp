#include "benchmarks/gate/truth.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "common/ip_prefix.hpp"

namespace railyard {
namespace {

/// Lab seconds for sessions to return after a restart. They retry every 10 s at the slowest.
constexpr int restart_wait = 15;

std::string output_of(AgentLink& agent, const std::string& node, std::vector<std::string> argv) {
  std::string text;
  const auto collect = [&](const Output& output) {
    text += output.data;
    return true;
  };
  if (exec(agent, {node, std::move(argv)}, {.on_output = collect}) != 0) {
    throw MachineError("a command failed on {}: {}", node, text);
  }
  return text;
}

/// `routes` is the output of `ip -json route`, which lists the lowest metric first.
std::size_t width_towards(const nlohmann::json& routes, const std::string& address) {
  int longest = -1;
  std::size_t width = 0;
  for (const nlohmann::json& route : routes) {
    const std::string prefix = route.at("dst") == "default" ? "0.0.0.0/0" : route.at("dst");
    if (lies_within(address, prefix) && length_of_prefix(prefix) > longest) {
      longest = length_of_prefix(prefix);
      width = route.contains("nexthops") ? route["nexthops"].size() : route.count("dev");
    }
  }
  return width;
}

}  // namespace

Truth::Truth(const LabSource& lab)
    : fabric_(lab.fabric),
      site_{.name = "truth", .rdma = false},
      saved_(saved_lab(lab, site_)),
      healthy_(1) {
  for (const Node& node : fabric_.nodes) {
    if (node.role == Role::spine) {
      healthy_.push_back({{{.kind = FaultKind::switch_down, .node = node.name}}, {}});
    }
  }
  const StartedLab copy = resume_lab(saved_, site_);
  for (auto& [faults, routes] : healthy_) {
    routes = routes_under(*copy.agent, faults);
  }
}

Truth::Routes Truth::routes_under(AgentLink& agent, const std::vector<Fault>& faults) const {
  const Message request = faults.empty() ? Message(StatusRequest{}) : SetFaultsRequest{faults};
  Routes seen{.pings_lost = ask<LabStatus>(agent, request).health.pings_lost};
  for (const Node& node : fabric_.nodes) {
    if (node.role != Role::host) {
      const auto routes =
          nlohmann::json::parse(output_of(agent, node.name, {"ip", "-json", "route"}));
      for (const HostPort& host : fabric_.host_ports) {
        seen.widths[{node.name, host.port}] = width_towards(routes, host.address);
      }
    }
  }
  return seen;
}

bool Truth::alters_routing(const Change& change) const {
  const StartedLab copy = resume_lab(saved_, site_);
  // zebra leaves its addresses behind when it stops.
  const std::string script =
      fmt::format(R"(printf %s "$1" >/run/changed.conf && ip -4 address flush scope global && )"
                  "railyard-start-frr /run/changed.conf && sleep {}",
                  restart_wait);
  output_of(*copy.agent, change.node, {"sh", "-c", script, "sh", change.config});
  return std::ranges::any_of(healthy_, [&](const auto& healthy) {
    return routes_under(*copy.agent, healthy.first) != healthy.second;
  });
}

}  // namespace railyard
