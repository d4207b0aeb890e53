// What the three transports have in common: one-way connections that carry messages in order,
// straight into the memory that the receiver names.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.hpp"
#include "trafficgen/schedule/flow_label.hpp"
#include "trafficgen/transport/arena.hpp"
#include "trafficgen/transport/event_loop.hpp"

namespace railyard::traffic {

/// A connection has failed. The message is only the cause; the runtime adds the names.
struct TransportError : FabricError {
  TransportError(int peer_rank, std::string device_name, std::optional<int> plane_index,
                 const std::string& cause)
      : FabricError(cause), peer(peer_rank), device(std::move(device_name)), plane(plane_index) {}
  int peer;
  std::string device;  ///< Empty if there is none.
  std::optional<int> plane;
};

/// What a transport needs from the rank that it serves.
struct TransportContext {
  EventLoop& loop;
  Arena& arena;
  int rank = 0;
  std::uint64_t seed = 1;
  /// Carries a note, outside the fabric, to Connection::on_note() at the other end.
  std::function<void(ConnectionId, const std::string&)> send_note;
  std::function<void(ConnectionId, int plane, bool restored)> on_failover;
  std::uint64_t progress = 0;  ///< Grows whenever data moves.
};

/// One end of a connection. The n-th message posted at one end is the n-th at the other, and both
/// must give it the same size. Nothing here allocates unless a plane fails.
class Connection {
 public:
  /// The most messages that are posted and not complete.
  static constexpr std::uint64_t window = 16;
  static constexpr std::size_t max_planes = 8;
  /// The most that a connection takes from the arena for itself.
  static constexpr std::uint64_t control_bytes = 2048;

  Connection(TransportContext& context, ConnectionId id, std::size_t planes)
      : context_(context), id_(id), payload_bytes_(planes) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  // Set-up: each end gets the other's offer, and then waits until it is established.
  [[nodiscard]] virtual std::string offer() const = 0;
  virtual void accept(std::string_view offer) = 0;
  [[nodiscard]] virtual bool established() const { return true; }
  virtual void on_note(std::string_view /*note*/) {}

  [[nodiscard]] bool has_room() const { return posted_ - completed_ < window; }
  /// Memory of the arena, not empty, to send or to fill. Nothing need happen until flush().
  void post(std::span<std::byte> memory) { messages_[posted_++ % window] = memory; }
  virtual void flush() = 0;
  /// How many messages have arrived, or at the sender no longer need their memory.
  [[nodiscard]] std::uint64_t completed() const { return completed_; }

  /// For when the job is stuck: throws if the network has swallowed something from this end.
  virtual void blame_stall() const {}
  /// Sent from this end, for each plane.
  [[nodiscard]] const std::vector<std::uint64_t>& payload_bytes() const { return payload_bytes_; }
  [[nodiscard]] virtual std::optional<int> path_mtu() const { return std::nullopt; }
  /// Where the connection counts them, and not its device.
  [[nodiscard]] virtual std::uint64_t retransmits() const { return 0; }

 protected:
  [[nodiscard]] int peer() const { return id_.sender == context_.rank ? id_.receiver : id_.sender; }
  [[nodiscard]] std::span<std::byte> message(std::uint64_t number) const {
    return messages_[number % window];
  }

  TransportContext& context_;
  ConnectionId id_;
  std::uint64_t posted_ = 0;
  std::uint64_t completed_ = 0;
  std::vector<std::uint64_t> payload_bytes_;

 private:
  std::array<std::span<std::byte>, window> messages_;
};

/// A receiver's leave to send one message: where in its arena, and how much.
struct Grant {
  std::uint64_t offset : 40;
  std::uint64_t bytes : 24;
};

/// Throws TransportError unless the two ends agree on a message's size.
void check_grant(Grant grant, std::size_t message_bytes, int peer);

/// Opens this rank's end of a connection. It owns what its connections share, and must outlive
/// them.
using Transport = std::function<std::unique_ptr<Connection>(ConnectionId)>;

}  // namespace railyard::traffic
