// How much slower than the real fabric a lab runs, so that one CPU can carry all its traffic.
#pragma once

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// The most that all host ports together carry, in lab time. It keeps the sandbox under half busy
/// even when every RDMA write is a single packet, which costs twice as much as long ones.
inline constexpr BitRate lab_total_rate = 100_Mbps;
/// The most that one host port carries, in lab time.
inline constexpr BitRate lab_port_rate = 10_Mbps;
/// Scale-up traffic is only copied in memory, so it counts for less towards the total.
inline constexpr double scale_up_weight = 0.1;

/// The smallest whole factor that keeps the fabric within the limits above.
double default_dilation(const Fabric& fabric);

}  // namespace railyard
