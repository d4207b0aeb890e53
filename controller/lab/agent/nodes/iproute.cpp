#include "controller/lab/agent/nodes/iproute.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <atomic>

#include "common/text.hpp"
#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard {

void run_batch(std::vector<std::string> program, std::optional<pid_t> pid, const Lines& lines) {
  if (lines.empty()) {
    return;
  }
  program.front() = require_program(program.front(), "iproute2");
  program.insert(program.end(), {"-b", "-"});
  run_checked({.argv = program, .network_of = pid}, join(lines, "\n") + "\n");
}

std::string route_line(const Route& route, const NextHop& hop, std::uint32_t table) {
  std::string line = fmt::format("route replace {} table {} metric {} dev {}", route.destination,
                                 table, route.metric, hop.interface);
  if (!hop.gateway.empty()) {
    line += fmt::format(
        " via {}{}", route.family == AF_INET && is_ipv6(hop.gateway) ? "inet6 " : "", hop.gateway);
  }
  // In a table of its own, the route that leads to the gateway may come later or never.
  if (!hop.gateway.empty() && route.family == AF_INET) {
    line += " onlink";
  }
  return route.source.empty() ? line : line + " src " + route.source;
}

int fresh_interface_index() {
  static std::atomic<int> next_index = 1'000'000;  // Far above what the kernel hands out.
  return next_index++;
}

std::string veth_line(const VethEnd& a, const VethEnd& b) {
  const auto end = [](const VethEnd& veth) {
    return fmt::format("name {} index {} address {} mtu {} netns {}", veth.name,
                       fresh_interface_index(), veth.mac, veth.mtu, veth.pid);
  };
  const std::string first = end(a);
  return fmt::format("link add {} type veth peer {}", first, end(b));
}

}  // namespace railyard
