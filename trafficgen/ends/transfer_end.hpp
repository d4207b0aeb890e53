// One end of a single transfer, with none of the credits and windows that collectives add: what
// crosses the wire is the bare operation.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "trafficgen/schedule/transfer.hpp"
#include "trafficgen/transport/data_socket.hpp"
#include "trafficgen/transport/verbs_transport.hpp"

namespace railyard::traffic {

inline constexpr int initiator_rank = 0;
inline constexpr int target_rank = 1;

class TransferEnd {
 public:
  /// `buffer` is the start of the context's arena.
  TransferEnd(TransportContext& context, std::span<std::byte> buffer)
      : context_(context), buffer_(buffer) {}
  TransferEnd(const TransferEnd&) = delete;
  TransferEnd& operator=(const TransferEnd&) = delete;
  virtual ~TransferEnd() = default;

  // Set-up: each end gets the other's offer, and then waits until it is not busy.
  [[nodiscard]] virtual std::string offer() const = 0;
  virtual void accept(std::string_view offer) = 0;

  /// At the target: whatever the method needs of it beforehand.
  virtual void expect() {}
  /// At the initiator.
  virtual void start() = 0;
  /// Until what this end began has ended. A failure that nobody provoked is thrown from the loop.
  [[nodiscard]] bool busy() const { return busy_; }

  /// Why a provoked transfer failed; otherwise empty.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }
  [[nodiscard]] virtual std::optional<bool> queue_pair_failed() const { return std::nullopt; }
  /// The receives and completions since the last call.
  TargetEffort take_counts() { return std::exchange(counts_, {}); }

 protected:
  [[nodiscard]] bool initiates() const { return context_.rank == initiator_rank; }

  TransportContext& context_;
  std::span<std::byte> buffer_;
  bool busy_ = false;
  std::string refusal_;
  TargetEffort counts_;
};

/// The arena must be shareable, and the peer on this machine.
std::unique_ptr<TransferEnd> make_memory_end(TransportContext& context, std::span<std::byte> buffer,
                                             Method method);
std::unique_ptr<TransferEnd> make_tcp_end(TransportContext& context, std::span<std::byte> buffer,
                                          const TcpSettings& settings);
std::unique_ptr<TransferEnd> make_rdma_end(TransportContext& context, std::span<std::byte> buffer,
                                           Method method, const TransferPlan& plan,
                                           const ChosenPort& port, const VerbsSettings& settings);

}  // namespace railyard::traffic
