// Checks the ranks' word against the fabric's counters, so that traffic which bypassed the fabric
// can never pass as a measurement of it.
#pragma once

#include "controller/model/result/result.hpp"
#include "controller/model/scenario/placement.hpp"

namespace railyard {

/// Payload that ranks say they sent from one host port to another.
struct PortFlow {
  Port from;
  Port to;
  Bytes payload;
};

/// Leaves out shared memory.
std::vector<PortFlow> port_flows(const Fabric& fabric, const std::vector<Rank>& ranks,
                                 const std::vector<Flow>& flows);

/// Each place that carried less than the payload which had to pass it: a host port in either
/// direction, or the uplinks of a switch whose hosts talked to hosts elsewhere.
std::vector<std::string> unaccounted_traffic(const Fabric& fabric,
                                             const std::vector<PortFlow>& flows,
                                             const std::vector<LinkCounters>& links);

/// Sets the figures' drops, and unless the links carried other workloads too, the spines' part.
void add_link_figures(Figures& figures, const Fabric& fabric,
                      const std::vector<LinkCounters>& links, bool alone);

/// Bus bandwidth over a rank's `wire_limit`. Where shared memory carried some of the payload, that
/// would credit the ports with it, so the busiest rank's rate on the fabric stands in its place.
/// Absent for a script, and for a workload that never used the fabric.
std::optional<double> efficiency(const WorkloadResult& workload, BitRate wire_limit);

/// The share of a port's rate that headers leave for payload, in full packets.
double payload_share(const WorkloadResult& workload, int port_mtu, bool ipv6);

}  // namespace railyard
