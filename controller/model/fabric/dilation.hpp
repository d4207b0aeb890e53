// Software cannot forward 400 Gb/s, so a lab (an emulated fabric) runs slower than the real fabric
// by one factor, the dilation. Every rate is divided by it, and every latency is multiplied by it.
// This chooses a dilation at which one CPU can carry all the traffic.
#pragma once

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// The most that all host ports together may carry in a lab. It keeps the lab's virtual machine
/// under half busy, even if every RDMA write is a single packet, which costs twice as much CPU time
/// as long writes do.
inline constexpr BitRate lab_total_rate = 100_Mbps;
/// The most that one host port may carry in a lab.
inline constexpr BitRate lab_port_rate = 10_Mbps;
/// Scale-up traffic (such as NVLink's) is only copied in memory, so only this share of its rate
/// counts towards `lab_total_rate`.
inline constexpr double scale_up_weight = 0.1;

/// Returns the smallest whole factor that keeps the fabric within `lab_total_rate` and
/// `lab_port_rate`.
double default_dilation(const Fabric& fabric);

}  // namespace railyard
