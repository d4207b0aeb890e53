// A port shaped by the kernel:
//
//   prio ─┬─ routing protocols and neighbour discovery, which are never queued or lost
//         └─ netem (delay, loss) ── tbf (rate) ── a switch's FIFO, or a NIC's queue for each QP
#pragma once

#include "controller/lab/agent/nodes/iproute.hpp"
#include "controller/model/faults/wiring.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard {

struct TcPort {
  std::string name;
  int mtu = 0;
  bool is_nic = false;
  std::optional<Bytes> buffer;
};

/// The same egress, in lab time.
Egress dilate(const Egress& egress, double dilation);

/// The `tc` lines that build the tree.
Lines build_tc_port(const TcPort& port, BitRate rate);
std::string change_tc_rate(const TcPort& port, BitRate rate);
void change_tc_netem(Netlink& netlink, int interface_index, const Egress& egress,
                     std::uint64_t seed);

/// Zeros if the port has no tree.
LinkCounters tc_port_counters(const std::vector<Qdisc>& qdiscs, int interface_index);
/// Whether the kernel's settings are these, within its rounding.
bool tc_port_matches(const std::vector<Qdisc>& qdiscs, int interface_index, const Egress& egress);

}  // namespace railyard
