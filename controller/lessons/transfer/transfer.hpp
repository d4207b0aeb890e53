// Moves one buffer between two GPUs of a running lab, by each method in turn, and captures what
// that puts on the wire.
#pragma once

#include "controller/lab/capture/packets.hpp"
#include "controller/lab/protocol/client.hpp"
#include "trafficgen/schedule/transfer.hpp"

namespace railyard {

struct TransferRequest {
  traffic::TransferPlan plan;  ///< Without methods: all that can join the two GPUs.
  int iterations = 1;
  /// "h1" or "h1/r1". By default the first GPU, and the nearest that the method is meant for.
  std::string initiator;
  std::string target;
};

/// At the initiator's port, over all iterations, without TCP's handshake and close.
struct WireTotals {
  std::uint64_t packets_out = 0;
  std::uint64_t packets_back = 0;
  Bytes payload;
  Bytes overhead;  ///< The rest of the frames.
};

struct MethodResult {
  traffic::Method method = traffic::Method::store;
  std::string target;
  std::optional<traffic::TransferOutcome> outcome;
  std::string error;  ///< Why there is no outcome.
  std::vector<CapturedPacket> packets;
  WireTotals wire;
  Bytes on_all_cables;  ///< From the ports' counters.
};

struct TransferResult {
  TransferRequest request;
  std::string initiator;
  RdmaPort port;  ///< Where the capture was made.
  double dilation = 1;
  std::vector<MethodResult> methods;
  std::vector<std::string> notes;
  std::string pcap;
};

/// Throws InputError before anything is sent, and UntrustedError if data went round the fabric.
TransferResult run_transfers(AgentLink& agent, const LabStatus& lab,
                             const TransferRequest& request);

}  // namespace railyard
