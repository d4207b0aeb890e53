#include "controller/lab/agent/ports/shadow_ports.hpp"

#include <fmt/core.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/lab/agent/nodes/inet.hpp"
#include "controller/lab/agent/nodes/iproute.hpp"
#include "controller/system/namespaces.hpp"

namespace railyard {
namespace {

constexpr std::size_t longest_device_name = 63;
/// Routing tables are numbered from here, two for each interface index.
constexpr std::uint32_t first_table = 0x52000000;

/// An interface's name has 15 characters, so the lab's name goes in as a hash.
std::string name_prefix(const std::string& lab) {
  return fmt::format("ry{:06x}-", stable_hash(lab) >> 40U);
}

std::vector<std::string> ip_for(bool ipv6) { return {"ip", ipv6 ? "-6" : "-4"}; }

Shadow plan_shadow(const std::string& lab, const HostPort& host, std::size_t index,
                   RunningNode& node) {
  const std::string outer = name_prefix(lab) + std::to_string(index);
  const std::string device = fmt::format("{}-{}-{}", lab, host.port.node, host.port.name);
  return {.rdma = {host.port, host.address, device.size() > longest_device_name ? outer : device,
                   node.netlink.interfaces().at(host.port.name).mtu,
                   fmt::format("/proc/{}/ns/net", node.pid)},
          .node = node.pid,
          .outer = outer,
          .inner = fmt::format("roce{}", index),
          .outer_mac = mac_address({lab, outer}),
          .inner_mac = mac_address({lab, outer + "-inner"})};
}

void create_veths(std::vector<Shadow>& shadows, bool ipv6) {
  Lines lines;
  for (const Shadow& shadow : shadows) {
    lines.push_back(
        fmt::format("link add name {0} address {1} mtu {2} type veth peer name {3} address {4} mtu "
                    "{2} netns {5}",
                    shadow.outer, shadow.outer_mac, shadow.rdma.mtu, shadow.inner, shadow.inner_mac,
                    shadow.node));
    lines.push_back(
        fmt::format("link set dev {} addrgenmode none alias {}", shadow.outer, shadow.rdma.device));
  }
  run_batch({"ip"}, std::nullopt, lines);
  const auto interfaces = Netlink().interfaces();
  // Linux applies the larger of the rp_filter values for "all" and for the interface. Our packets
  // pass with no filter (0) or a loose one (2), but not with a strict one (1).
  const char* reverse_path_filter = read_sysctl("net/ipv4/conf/all/rp_filter") == "0" ? "0" : "2";
  for (Shadow& shadow : shadows) {
    shadow.outbound_table =
        first_table + 2 * static_cast<std::uint32_t>(interfaces.at(shadow.outer).index);
    shadow.inbound_table = shadow.outbound_table + 1;
    write_sysctl(fmt::format("net/ipv4/conf/{}/rp_filter", shadow.outer), reverse_path_filter);
    write_sysctl(fmt::format("net/ipv6/conf/{}/disable_ipv6", shadow.outer), ipv6 ? "0" : "1");
  }
}

/// Removes the shadows' routes from the local table. IPv6 adds a local and a multicast route a
/// moment after the address, so this waits for them to appear.
void remove_ipv6_local_routes(const std::vector<Shadow>& shadows, const std::string& prefix) {
  Netlink netlink;
  std::size_t removed = 0;
  for (const Deadline deadline(Seconds{10}); removed < shadows.size();
       std::this_thread::sleep_for(Seconds{0.01})) {
    Lines lines;
    for (const Route& route : netlink.routes()) {
      if (route.table == RT_TABLE_LOCAL && route.next_hops.at(0).interface.starts_with(prefix)) {
        removed += route.type == RTN_LOCAL ? 1 : 0;
        lines.push_back(fmt::format("route flush table local exact {} dev {}", route.destination,
                                    route.next_hops[0].interface));
      }
    }
    run_batch(ip_for(true), std::nullopt, lines);
    if (deadline.passed()) {
      throw MachineError(
          "the shadow ports' IPv6 addresses did not come up: check that IPv6 is enabled");
    }
  }
}

void route_outside(const std::vector<Shadow>& shadows, bool ipv6) {
  const char* gateway = ipv6 ? "fe80::1" : "169.254.0.1";
  Lines lines;
  for (const Shadow& shadow : shadows) {
    const std::string& address = shadow.rdma.address;
    lines.push_back(fmt::format("link set dev {} up", shadow.outer));
    lines.push_back(fmt::format("address add {} dev {} noprefixroute{}", address, shadow.outer,
                                ipv6 ? " nodad" : ""));
    if (!ipv6) {
      lines.push_back(fmt::format("route del local {} dev {} table local", address, shadow.outer));
    }
    lines.push_back(fmt::format("route add local {} dev {} table {}", address, shadow.outer,
                                shadow.inbound_table));
    lines.push_back(
        fmt::format("rule add pref 100 iif {} lookup {}", shadow.outer, shadow.inbound_table));
    lines.push_back(
        fmt::format("neigh add {} lladdr {} dev {}", gateway, shadow.inner_mac, shadow.outer));
    lines.push_back(fmt::format("route add default via {} dev {} table {} onlink", gateway,
                                shadow.outer, shadow.outbound_table));
    lines.push_back(
        fmt::format("rule add pref 100 oif {} lookup {}", shadow.outer, shadow.outbound_table));
  }
  run_batch(ip_for(ipv6), std::nullopt, lines);
}

/// Returns the lines that add routes through the shadow's port to its outbound table. With
/// `copied`, they are for the routes that this table already has, and otherwise for those in the
/// node's other tables.
Lines routes_through(const Shadow& shadow, const std::vector<Route>& routes, bool copied) {
  Lines lines;
  for (const Route& route : routes) {
    for (const NextHop& hop : route.next_hops) {
      if (route.type == RTN_UNICAST && hop.interface == shadow.rdma.port.name &&
          (route.family == AF_INET6) == is_ipv6(shadow.rdma.address) &&
          (route.table == shadow.outbound_table) == copied) {
        lines.push_back(route_line(route, hop, shadow.outbound_table));
      }
    }
  }
  return lines;
}

/// The outbound table holds only routes through the port itself: a rail never borrows another's
/// port, two ports of one host talk through the leaf, and nothing falls back on a management
/// network.
Lines route_inside(const Shadow& shadow, const std::vector<Route>& routes) {
  const std::string& port = shadow.rdma.port.name;
  Lines lines{fmt::format("link set dev {} up", shadow.inner),
              fmt::format("neigh add {} lladdr {} dev {}", shadow.rdma.address, shadow.outer_mac,
                          shadow.inner),
              fmt::format("route add {} dev {} table {}", shadow.rdma.address, shadow.inner,
                          shadow.inbound_table),
              fmt::format("rule add pref 1 iif {} ipproto 17 dport {} lookup {}", port,
                          roce_udp_port, shadow.inbound_table),
              fmt::format("route add unreachable default table {} metric 4000000000",
                          shadow.outbound_table),
              fmt::format("rule add pref 1 iif {} lookup {}", shadow.inner, shadow.outbound_table)};
  append(lines, routes_through(shadow, routes, false));
  return lines;
}

void prepare_node(const std::vector<const Shadow*>& shadows, RunningNode& node, bool ipv6) {
  const NetworkVisit visit(node.pid);
  write_sysctl(ipv6 ? "net/ipv6/conf/all/forwarding" : "net/ipv4/ip_forward", "1");
  write_sysctl("net/ipv4/conf/all/accept_local", "1");
  write_sysctl("net/ipv4/conf/all/rp_filter", "0");
  const auto routes = node.netlink.routes();
  Lines lines{"rule add pref 2 table local", "rule del pref 0"};
  for (const Shadow* shadow : shadows) {
    for (const auto& interface : {shadow->inner, shadow->rdma.port.name}) {
      write_sysctl(fmt::format("net/ipv4/conf/{}/rp_filter", interface), "0");
      // A whole window of packets can arrive while a neighbour is being resolved.
      write_sysctl(
          fmt::format("net/{}/neigh/{}/unres_qlen_bytes", ipv6 ? "ipv6" : "ipv4", interface),
          "67108864");
    }
    append(lines, route_inside(*shadow, routes));
  }
  run_batch(ip_for(ipv6), std::nullopt, lines);
}

/// libibverbs lists only the devices that have a file, so a host then sees just its own.
void show_device_inside(const Shadow& shadow) {
  const fs::path folder = path_inside(shadow.node, "/dev/infiniband");
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  for (const auto& verbs : fs::directory_iterator("/sys/class/infiniband_verbs", ignored)) {
    struct stat device{};
    if (trim(try_read_file(verbs.path() / "ibdev").value_or("")) == shadow.rdma.device &&
        stat(("/dev/infiniband" / verbs.path().filename()).c_str(), &device) == 0) {
      mknod((folder / verbs.path().filename()).c_str(), device.st_mode, device.st_rdev);
    }
  }
}

}  // namespace

std::vector<Shadow> attach_shadow_ports(const std::string& lab, const std::vector<HostPort>& ports,
                                        Nodes& nodes) {
  const bool ipv6 = is_ipv6(ports.at(0).address);
  std::vector<Shadow> shadows;
  shadows.reserve(ports.size());
  for (const HostPort& host : ports) {
    shadows.push_back(plan_shadow(lab, host, shadows.size(), nodes.at(host.port.node)));
  }
  create_veths(shadows, ipv6);

  std::map<std::string, std::vector<const Shadow*>> by_node;
  Lines devices;
  for (const Shadow& shadow : shadows) {
    by_node[shadow.rdma.port.node].push_back(&shadow);
    devices.push_back(
        fmt::format("link add {} type rxe netdev {}", shadow.rdma.device, shadow.outer));
  }
  for (const auto& [name, own] : by_node) {
    prepare_node(own, nodes.at(name), ipv6);
  }
  route_outside(shadows, ipv6);
  if (ipv6) {
    remove_ipv6_local_routes(shadows, name_prefix(lab));
  }
  run_batch({"rdma"}, std::nullopt, devices);
  std::for_each(shadows.begin(), shadows.end(), show_device_inside);
  return shadows;
}

void follow_routes(const std::vector<Shadow>& shadows, Nodes& nodes) {
  for (const Shadow& shadow : shadows) {
    const auto routes = nodes.at(shadow.rdma.port.node).netlink.routes();
    const Lines copied = routes_through(shadow, routes, true);
    Lines wanted = routes_through(shadow, routes, false);
    std::erase_if(wanted, [&](const auto& line) { return std::ranges::count(copied, line) > 0; });
    // The status is ignored, since adding a route fails if its link has gone down again meanwhile.
    if (!wanted.empty()) {
      run({.argv = {require_program("ip", "iproute2"), ip_for(is_ipv6(shadow.rdma.address)).back(),
                    "-force", "-b", "-"},
           .network_of = shadow.node},
          join(wanted, "\n") + "\n");
    }
  }
}

void follow_mtus(const std::vector<Shadow>& shadows, const std::map<Port, int>& lowered) {
  Lines lines;
  for (const Shadow& shadow : shadows) {
    const auto mtu = lowered.find(shadow.rdma.port);
    lines.push_back(fmt::format("link set dev {} mtu {}", shadow.outer,
                                mtu == lowered.end() ? shadow.rdma.mtu : mtu->second));
  }
  run_batch({"ip"}, std::nullopt, lines);
}

void remove_shadow_ports(const std::string& lab) {
  const std::string prefix = name_prefix(lab);
  const std::string ip = require_program("ip", "iproute2");
  // A device goes with its veth, and a veth with its node, so these may vanish as we look.
  for (const auto& [name, interface] : Netlink().interfaces()) {
    if (name.starts_with(prefix)) {
      run({{ip, "link", "del", "dev", name}});
    }
  }
  for (const bool ipv6 : {false, true}) {
    Lines lines;
    // "100: from all iif ry1a2b3c-0 [detached] lookup 1375731713"
    for (const auto& rule : split(run({{ip, ip_for(ipv6).back(), "rule", "show"}}).out, '\n')) {
      if (rule.find("if " + prefix) != std::string::npos) {
        lines.push_back("rule del pref 100 lookup " + split(rule, ' ').back());
      }
    }
    run_batch(ip_for(ipv6), std::nullopt, lines);
  }
}

}  // namespace railyard
