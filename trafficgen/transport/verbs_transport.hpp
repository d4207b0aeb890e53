// Reliable connections over libibverbs, used as NCCL uses them: the receiver writes credits into
// the sender's memory, and the sender answers with RDMA writes with immediate.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "trafficgen/transport/connection.hpp"
#include "trafficgen/transport/device_selection.hpp"

namespace railyard::traffic {

enum class Failover { off, on, adaptive };

struct VerbsSettings {
  static constexpr int max_qps = 128;
  int qps = 1;        ///< For each connection and plane.
  bool split = true;  ///< A message uses every queue pair of a plane, not one in turn.
  int timeout = 20;   ///< 4.096 us * 2^timeout.
  int retry_count = 7;
  int rnr_timer =
      12;             ///< The pause that a receiver without a buffer asks for: 0.64 ms, as in NCCL.
  int rnr_retry = 7;  ///< For ever.
  int traffic_class = 0;
  Failover failover = Failover::off;

  [[nodiscard]] Seconds ack_timeout() const {
    return Seconds{4.096e-6 * static_cast<double>(std::uint64_t{1} << timeout)};
  }
};

/// This machine's ports. If `devices` names some and they all exist, only those are opened.
std::vector<PortDescription> describe_ports(const std::vector<std::string>& devices);

/// The port's count of retransmissions, which the kernel refreshes at most every 10 ms.
std::optional<std::uint64_t> read_retransmits(const PortDescription& port);

/// One port for each plane.
Transport make_verbs_transport(TransportContext& context, const std::vector<ChosenPort>& ports,
                               const VerbsSettings& settings);

}  // namespace railyard::traffic
