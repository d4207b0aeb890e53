// Checks the ranks' word against the fabric's counters, so that traffic which bypassed the fabric
// can never pass as a measurement of it.
#pragma once

#include "controller/experiment/placement.hpp"
#include "controller/report/result.hpp"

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

/// The share of a port's rate that headers leave for payload, in full packets.
double payload_share(const WorkloadResult& workload, int port_mtu, bool ipv6);

}  // namespace railyard
