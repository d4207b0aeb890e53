// Changes to the network go through iproute2, many to a process, as starting one is slow.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "controller/system/netlink.hpp"

namespace railyard {

using Lines = std::vector<std::string>;

/// Feeds the lines to `ip -batch` or `tc -batch`, in the process's network namespace or else ours.
/// The lines hold only addresses, numbers, and names that the file readers have checked.
void run_batch(std::vector<std::string> program, std::optional<pid_t> pid, const Lines& lines);

/// The `ip` line that adds the route to `table`, through this one of its next hops.
std::string route_line(const Route& route, const NextHop& hop, std::uint32_t table);

struct VethEnd {
  std::string name;
  pid_t pid = 0;
  std::string mac;
  int mtu = 0;
};

/// The `ip` line that makes a cable. Each end is born in its node with an index that was never
/// used before: FRR loses routes over an end that has moved or that repeats an index.
std::string veth_line(const VethEnd& a, const VethEnd& b);

}  // namespace railyard
