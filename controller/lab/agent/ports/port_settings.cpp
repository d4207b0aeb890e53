#include "controller/lab/agent/ports/port_settings.hpp"

#include <fmt/core.h>
#include <linux/rtnetlink.h>

#include "controller/system/namespaces.hpp"

namespace railyard {

PortSettings save_port(RunningNode& node, const std::string& name) {
  PortSettings settings{name, node.netlink.interfaces().at(name)};
  for (const Route& route : node.netlink.routes()) {
    // The kernel and FRR put their own routes back.
    const bool is_static = route.protocol == RTPROT_BOOT || route.protocol == RTPROT_STATIC;
    if (is_static && route.type == RTN_UNICAST && route.next_hops.size() == 1 &&
        route.next_hops[0].interface == name) {
      settings.routes.push_back(route_line(route, route.next_hops[0], route.table));
    }
  }
  const NetworkVisit visit(node.pid);
  for (const auto* group : {"ipv4/conf", "ipv6/conf", "ipv4/neigh", "ipv6/neigh"}) {
    const fs::path folder = fs::path("net") / group / name;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator("/proc/sys" / folder, absent)) {
      const std::string sysctl = folder / entry.path().filename();
      settings.sysctls[sysctl] = read_sysctl(sysctl);
    }
  }
  return settings;
}

void restore_port(RunningNode& node, const PortSettings& settings) {
  const NetworkVisit visit(node.pid);
  for (const auto& [sysctl, value] : settings.sysctls) {
    if (read_sysctl(sysctl) != value) {
      write_sysctl(sysctl, value);
    }
  }
  const std::string& master = settings.interface.master;
  Lines lines{fmt::format("link set dev {} up{}", settings.name,
                          master.empty() ? "" : " master " + master)};
  for (const auto& address : settings.interface.addresses) {
    lines.push_back(fmt::format("address replace {} dev {}{}", address, settings.name,
                                is_ipv6(address) ? " nodad" : ""));
  }
  lines.insert(lines.end(), settings.routes.begin(), settings.routes.end());
  run_batch({"ip"}, std::nullopt, lines);
}

}  // namespace railyard
