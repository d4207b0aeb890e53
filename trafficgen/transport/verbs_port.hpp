// Owners for the verbs objects of one port, and the delivery of their completions.
#pragma once

#include <infiniband/verbs.h>

#include <functional>
#include <memory>
#include <vector>

#include "trafficgen/transport/verbs_transport.hpp"

namespace railyard::traffic {

template <auto Destroy>
struct VerbsDeleter {
  void operator()(auto* object) const { Destroy(object); }
};
template <typename T, auto Destroy>
using VerbsOwner = std::unique_ptr<T, VerbsDeleter<Destroy>>;
using DeviceContext = VerbsOwner<ibv_context, ibv_close_device>;

/// Throws MachineError.
DeviceContext open_device(const std::string& name);

/// What a peer needs to reach a rank's port and to write its arena.
struct PortAddress {
  std::array<std::uint8_t, 16> gid{};
  std::uint64_t arena = 0;
  std::uint32_t rkey = 0;
  int mtu = 0;
  std::uint16_t lid = 0;
};

class QueuePair;

class VerbsPort {
 public:
  /// `remote_access` is what peers may do to the arena.
  VerbsPort(TransportContext& context, ChosenPort chosen,
            ibv_access_flags remote_access = IBV_ACCESS_REMOTE_WRITE);

  [[nodiscard]] const PortDescription& description() const { return chosen_.port; }
  [[nodiscard]] PortAddress address() const;

 private:
  friend class QueuePair;

  /// A completion queue with room for one more queue pair.
  ibv_cq* reserve_completions();
  void on_event();
  void drain(ibv_cq* queue);

  ChosenPort chosen_;
  unsigned access_;
  DeviceContext device_;
  ibv_device_attr limits_{};
  VerbsOwner<ibv_pd, ibv_dealloc_pd> domain_;
  VerbsOwner<ibv_mr, ibv_dereg_mr> region_;
  VerbsOwner<ibv_comp_channel, ibv_destroy_comp_channel> channel_;
  std::vector<VerbsOwner<ibv_cq, ibv_destroy_cq>> completion_queues_;
  int spare_completions_ = 0;
  std::vector<QueuePair*> queue_pairs_;  ///< Indexed by the ID of a work request.
  /// Polled and not yet delivered. A member, so that a handler can drain in its turn.
  std::array<ibv_wc, 32> batch_{};
  std::span<const ibv_wc> undelivered_;
  Watch watch_;
};

struct Write {
  std::span<const std::byte> source;  ///< In the arena.
  std::uint64_t remote_offset = 0;    ///< In the peer's arena.
  std::optional<std::uint32_t> immediate;
  bool signalled = true;
};

/// A reliable connection's queue pair.
class QueuePair {
 public:
  static constexpr int send_depth = Connection::window;
  /// Credits keep a sender within the window. Adaptive failover cuts messages finer, and if it ever
  /// outruns this, the device tries again.
  static constexpr int receive_depth = 63;
  using Handler = std::function<void(const ibv_wc&)>;
  enum class Receives { kept_full, posted_by_owner };

  QueuePair(VerbsPort& port, Handler on_completion, Receives receives = Receives::kept_full);
  ~QueuePair();

  [[nodiscard]] std::uint32_t number() const { return qp_->qp_num; }
  /// Stops the queue pair, and delivers the completions that are waiting: the peer may have had
  /// acknowledgements for them. Other queue pairs' completions may be delivered too.
  void stop();
  /// Swaps in a new, unconnected queue pair. No write or completion of the old one comes after.
  void renew();
  /// Returns 0 or an error number, as does post().
  int connect(const PortAddress& remote, std::uint32_t remote_number, std::uint32_t label,
              const VerbsSettings& settings);
  int post(const Write& write);
  /// Any operation on the same two places. A read fills `source`, and a send has no remote place.
  int post(ibv_wr_opcode opcode, const Write& places);
  /// Memory of the arena, or none.
  void post_receive(std::span<std::byte> buffer = {});
  /// Whether the device has put it in the error state.
  [[nodiscard]] bool failed() const;

 private:
  friend class VerbsPort;
  void deliver(const ibv_wc& completion);
  [[nodiscard]] ibv_sge entry_for(std::span<const std::byte> memory) const;

  VerbsPort& port_;
  Handler on_completion_;
  Receives receives_;
  std::uint64_t index_;
  ibv_cq* completions_;
  VerbsOwner<ibv_qp, ibv_destroy_qp> qp_;
  PortAddress remote_;
};

}  // namespace railyard::traffic
