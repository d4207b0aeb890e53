// Software cannot forward 400 Gb/s, so a lab (an emulated fabric) runs slower than the real fabric
// by one factor, the dilation. Every rate is divided by it, and every latency is multiplied by it.
// This chooses a dilation at which one CPU can carry all the traffic.
#pragma once

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// The highest total rate of all host ports in a lab. At this rate, the CPU of the virtual machine
/// that runs the lab is less than half busy, even if every RDMA write is a single packet, which
/// costs twice as much CPU time as long writes do.
inline constexpr BitRate lab_total_rate = 100_Mbps;
/// The highest rate of one host port in a lab.
inline constexpr BitRate lab_port_rate = 10_Mbps;
/// No dilation may make a port slower than this.
inline constexpr BitRate slowest_lab_port{1000};
/// A lab emulates scale-up traffic (such as NVLink's) by copying memory, which takes less CPU time
/// than sending packets. So only this share of its rate counts towards `lab_total_rate`.
inline constexpr double scale_up_weight = 0.1;

/// Returns the smallest whole factor that keeps the fabric within `lab_total_rate` and
/// `lab_port_rate`.
double default_dilation(const Fabric& fabric);

}  // namespace railyard
