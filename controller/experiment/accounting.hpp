// A workload's processes (its ranks) report how much they sent, and the emulated network (the
// fabric) counts what crossed each cable. These functions compare the two accounts, so that traffic
// which bypassed the fabric can never pass as a measurement of it. They also work out the figures
// that depend on the fabric's counters and rates.
#pragma once

#include "controller/model/result/result.hpp"
#include "controller/model/scenario/placement.hpp"

namespace railyard {

/// The payload that the ranks report having sent from one host port to another.
struct PortFlow {
  Port from;
  Port to;
  Bytes payload;
};

/// Turns flows between ranks into flows between their host ports. Flows that went through shared
/// memory use no port, and are left out.
std::vector<PortFlow> port_flows(const Fabric& fabric, const std::vector<Rank>& ranks,
                                 const std::vector<Flow>& flows);

/// Returns a message wherever the fabric counted fewer bytes than the ranks say they sent. It
/// checks each host port, in each direction. It also checks the sum over each switch's uplinks,
/// against the payload that the switch's hosts exchanged with the hosts of other switches.
std::vector<std::string> unaccounted_traffic(const Fabric& fabric,
                                             const std::vector<PortFlow>& flows,
                                             const std::vector<LinkCounters>& links);

/// Sets the count of drops in `figures`. It also sets how much traffic entered the spines, but only
/// if no other workload ran at the same time (`alone`), and if Railyard generated the fabric and so
/// knows which switches are spines.
void add_link_figures(Figures& figures, const Fabric& fabric,
                      const std::vector<LinkCounters>& links, bool alone);

/// Returns the share of `wire_limit` that the workload reached, where `wire_limit` is the highest
/// payload rate of one rank's ports. This is normally the bus bandwidth (as nccl-tests defines it)
/// divided by the limit. Shared memory stands in for NVLink. If it carried some of the payload, the
/// bus bandwidth would overstate what the ports did, so the busiest rank's rate on the fabric is
/// used instead.
///
/// Returns nothing if the workload has no bus bandwidth, as a training job has none, or if it never
/// used the fabric.
std::optional<double> efficiency(const WorkloadResult& workload, BitRate wire_limit);

/// Returns the share of a port's rate that is left for payload after the headers, preambles,
/// checksums and gaps of full packets.
double payload_share(const WorkloadResult& workload, int port_mtu, bool ipv6);

}  // namespace railyard
