#include "controller/formats/frr_config.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace railyard {
namespace {

/// Every build of FRR in common use takes this many, and it leaves room for a miswired uplink.
constexpr std::size_t usual_max_paths = 64;

struct HostLink {
  std::string port;
  const HostPort* host;
};

struct SwitchPorts {
  std::vector<HostLink> to_hosts;
  std::vector<std::string> to_switches;
};

SwitchPorts ports_of(const Fabric& fabric, const Node& node) {
  SwitchPorts ports;
  for (const auto& cable : fabric.cables) {
    if (cable.a.node == node.name) {
      ports.to_switches.push_back(cable.a.name);
    } else if (cable.b.node == node.name) {
      const auto host = std::ranges::find(fabric.host_ports, cable.a, &HostPort::port);
      if (host == fabric.host_ports.end()) {
        ports.to_switches.push_back(cable.b.name);
      } else {
        ports.to_hosts.push_back({cable.b.name, &*host});
      }
    }
  }
  return ports;
}

std::string interfaces(const Node& node, const SwitchPorts& ports, bool ipv4) {
  const std::string_view ip = ipv4 ? "ip" : "ipv6";
  std::string text = fmt::format("interface lo\n {} address {}\nexit\n!\n", ip, node.loopback);
  for (const auto& [port, host] : ports.to_hosts) {
    // The gateway is the first address of its subnet.
    text += fmt::format("interface {}\n description {}\n {} address {}\nexit\n!\n", port,
                        to_string(host->port), ip, host->subnet);
  }
  for (const auto& port : ports.to_switches) {
    // An unnumbered session waits for the peer's router advertisement.
    text += fmt::format("interface {}\n ipv6 nd ra-interval 2\nexit\n!\n", port);
  }
  return text;
}

std::string bgp(const Node& node, const SwitchPorts& ports, bool ipv4) {
  std::string text = fmt::format(
      "router bgp {}\n"
      " bgp router-id {}\n"
      " no bgp ebgp-requires-policy\n"
      " no bgp default ipv4-unicast\n"
      " bgp bestpath as-path multipath-relax\n"
      " neighbor fabric peer-group\n"
      " neighbor fabric remote-as external\n"
      " neighbor fabric advertisement-interval 0\n"
      " neighbor fabric timers connect 1\n",
      node.asn, node.router_id);
  for (const auto& port : ports.to_switches) {
    text += fmt::format(" neighbor {} interface peer-group fabric\n", port);
  }
  text += fmt::format(" !\n address-family {} unicast\n  network {}\n", ipv4 ? "ipv4" : "ipv6",
                      node.loopback);
  for (const auto& link : ports.to_hosts) {
    text += fmt::format("  network {}\n", link.host->subnet);
  }
  const auto paths = std::clamp<std::size_t>(node.role == Role::leaf ? ports.to_switches.size() : 0,
                                             usual_max_paths, frr_max_paths);
  return text +
         fmt::format("  neighbor fabric activate\n  maximum-paths {}\n exit-address-family\nexit\n",
                     paths);
}

}  // namespace

std::string frr_config(const Fabric& fabric, const Node& node) {
  const SwitchPorts ports = ports_of(fabric, node);
  const bool ipv4 = fabric.address_family == AddressFamily::ipv4;
  return fmt::format(
      "frr defaults datacenter\n"
      "hostname {}\n"
      "! Kernel next-hop groups would order ECMP paths by the time at which sessions came up.\n"
      "no zebra nexthop kernel enable\n"
      "!\n"
      "{}{}",
      node.name, interfaces(node, ports, ipv4), bgp(node, ports, ipv4));
}

std::string frr_daemons(const std::vector<std::string>& daemons) {
  std::string text = "zebra=yes\n";
  std::string options = "vtysh_enable=yes\nzebra_options=\"-A 127.0.0.1 -s 90000000\"\n";
  for (const auto& daemon : daemons) {
    text += daemon + "=yes\n";
    options += daemon + "_options=\"-A 127.0.0.1\"\n";
  }
  return text + options;
}

}  // namespace railyard
