#include "controller/experiment/limits.hpp"

#include <algorithm>
#include <cmath>

#include "controller/experiment/placement.hpp"

namespace railyard {
namespace {

constexpr Seconds timeout_unit{4.096e-6};
constexpr int largest_exponent = 31;
/// Below this, the guest's own scheduling would set the timer off.
constexpr int smallest_exponent = 16;
/// rxe keeps at most 128 packets of a QP unacknowledged.
constexpr double window_bytes = 128 * 4154;
constexpr int longest_round_trip_hops = 8;

Seconds timeout_time(int exponent) { return timeout_unit * std::exp2(exponent); }

/// The most that one rank can have queued in one plane.
double bytes_in_flight(const Fabric& fabric, const Workload& workload, double ranks) {
  const double connections = workload.collective == "all_to_all" ? ranks - 1 : 1;
  return std::min(static_cast<double>(workload.size.count) / plane_count(fabric),
                  connections * workload.qps * window_bytes);
}

double most_ports_on_a_switch(const Fabric& fabric) {
  std::map<std::string, double> counts;
  double most = 1;
  for (const HostPort& host : fabric.host_ports) {
    most = std::max(most, ++counts[far_end(*find_cable(fabric.cables, host.port), host.port).node]);
  }
  return most;
}

}  // namespace

Timeouts timeouts_for(const Fabric& fabric, const std::vector<Wiring>& wirings,
                      const Workload& workload) {
  const auto ranks = static_cast<double>(place_ranks(fabric, workload).size());
  const double into_a_host = workload.collective == "incast" ? ranks - 1 : 1;
  const double between_switches =
      std::max(into_a_host, std::min(ranks, most_ports_on_a_switch(fabric)));
  const double in_flight = bytes_in_flight(fabric, workload, ranks);
  Seconds drain{};
  Seconds hop{};
  Seconds whole_message{};
  for (const Wiring& wiring : wirings) {
    for (const Cable& cable : wiring.cables) {
      const double senders =
          find_node(fabric, cable.a.node)->role == Role::host ? into_a_host : between_switches;
      for (const Port& port : {cable.a, cable.b}) {
        const Egress& egress = wiring.egress.at(port);
        drain =
            std::max(drain, Bytes{static_cast<std::uint64_t>(senders * in_flight)} / egress.rate);
        hop = std::max(hop, egress.delay + egress.jitter);
        whole_message = std::max(whole_message, senders * (workload.size / egress.rate));
      }
    }
  }
  const Seconds round_trip = (drain + longest_round_trip_hops * hop) * fabric.dilation;
  int exponent = smallest_exponent;
  while (exponent < largest_exponent && timeout_time(exponent) <= 2 * round_trip) {
    ++exponent;
  }
  exponent = workload.timeout.value_or(exponent);

  // The transport must have given up first, as its error says more than a missed deadline.
  const Seconds without_progress = Seconds{60} +
                                   2 * (workload.retry_count + 1) * timeout_time(exponent) +
                                   4 * whole_message * fabric.dilation;
  constexpr int stalls_allowed = 20;
  return {exponent, without_progress, stalls_allowed * without_progress + ranks * round_trip};
}

Bytes memory_for(const Fabric& fabric, const Workload& workload) {
  constexpr Bytes per_process = 12_MiB;
  constexpr Bytes per_queue_pair = 256_KiB;
  constexpr std::uint64_t buffers = 3;
  constexpr double kernel_bytes_per_payload_byte = 2.5;
  const std::uint64_t ranks = place_ranks(fabric, workload).size();
  const auto planes = static_cast<std::uint64_t>(plane_count(fabric));
  const auto queued =
      static_cast<std::uint64_t>(kernel_bytes_per_payload_byte *
                                 bytes_in_flight(fabric, workload, static_cast<double>(ranks)));
  const std::uint64_t queue_pairs = 2 * (workload.collective == "all_to_all" ? ranks : 4) *
                                    static_cast<std::uint64_t>(workload.qps);
  return {ranks * (per_process.count + buffers * workload.size.count +
                   planes * (queued + queue_pairs * per_queue_pair.count))};
}

Bytes memory_for(const Fabric& fabric, const Scenario& scenario) {
  Bytes most;
  for (const Workload& workload : scenario.workloads) {
    most = std::max(most, memory_for(fabric, workload));
  }
  return most;
}

}  // namespace railyard
