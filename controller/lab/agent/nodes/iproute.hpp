// Railyard builds its emulated network, and changes it, with iproute2's `ip`, `tc` and `rdma`.
// Starting a process is slow under QEMU, so callers collect many commands as lines, and one process
// runs them all.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "controller/system/netlink.hpp"

namespace railyard {

using Lines = std::vector<std::string>;

/// Feeds the lines to `program` in batch mode, in the network namespace of `pid` or else in ours.
/// Nothing is quoted, so the lines may hold only addresses, numbers, and names that were checked
/// when the user's files were read.
void run_batch(std::vector<std::string> program, std::optional<pid_t> pid, const Lines& lines);

/// Returns the `ip` line that adds the route to `table`, with `hop` as its only next hop.
std::string route_line(const Route& route, const NextHop& hop, std::uint32_t table);

struct VethEnd {
  std::string name;
  pid_t pid = 0;
  std::string mac;
  int mtu = 0;
};

/// Returns an interface index that was never used before, in any namespace. FRR loses routes over
/// an interface that repeats an index, and lldpd keeps its old neighbour.
int fresh_interface_index();

/// Returns the `ip` line that makes a veth pair, which serves as a cable. Each end is created
/// directly in its namespace, with a fresh index.
std::string veth_line(const VethEnd& a, const VethEnd& b);

}  // namespace railyard
