// The RDMA verbs API is a C library whose objects must be created and destroyed in the right order.
// A VerbsPort owns the objects that a process needs for one port of a NIC. It registers the
// process's arena (the block of memory that peers may access), and passes each completion to the
// QueuePair that it belongs to.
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

/// Opens the RDMA device of this name. Throws MachineError if it is missing or cannot be opened.
DeviceContext open_device(const std::string& name);
/// Describes an error number from QueuePair::connect.
std::string connect_failure(int error);

/// All that a peer needs to reach this process's port, and to write to its arena.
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
  [[nodiscard]] std::size_t queue_pair_count() const { return queue_pairs_.size(); }
  [[nodiscard]] PortAddress address() const;

 private:
  friend class QueuePair;

  /// Returns a completion queue with room for one more queue pair, and creates one if need be.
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
  /// `batch_` holds the last completions that were polled, and `undelivered_` the part of them
  /// still to be handled. They are members because a handler may itself call drain().
  std::array<ibv_wc, 32> batch_{};
  std::span<const ibv_wc> undelivered_;
  Watch watch_;
};

struct Write {
  std::span<const std::byte> source;  ///< The data, which must be in our arena.
  std::uint64_t remote_offset = 0;    ///< The destination, as an offset in the peer's arena.
  std::optional<std::uint32_t> immediate;
  bool signalled = true;
};

/// A reliable connection's queue pair.
class QueuePair {
 public:
  static constexpr int send_depth = Connection::window;
  /// The number of receives that are kept posted. Flow control normally keeps a sender well below
  /// it. Balancing data over parallel networks (Failover::adaptive) cuts messages into more writes,
  /// each of which uses up a receive. If the receives ever run out, the sending device retries.
  static constexpr int receive_depth = 63;
  using Handler = std::function<void(const ibv_wc&)>;
  /// Says whether the queue pair keeps its own receive queue full, or its owner posts each receive.
  enum class Receives { kept_full, posted_by_owner };

  QueuePair(VerbsPort& port, Handler on_completion, Receives receives = Receives::kept_full);
  ~QueuePair();

  [[nodiscard]] std::uint32_t number() const { return qp_->qp_num; }
  /// Stops the queue pair, and passes its waiting completions to the handler. They must not be
  /// lost, because the peer may already have seen its writes acknowledged, and would then not
  /// repeat them. Other queue pairs' completions may be delivered too.
  void stop();
  /// Replaces the queue pair with a new, unconnected one. No write or completion of the old one
  /// arrives afterwards.
  void renew();
  /// Connects to the peer's queue pair, with `label` as the flow label, from which RoCE derives the
  /// UDP source port. Returns 0 or an error number.
  int connect(const PortAddress& remote, std::uint32_t remote_number, std::uint32_t label,
              const VerbsSettings& settings);
  /// Posts an RDMA write. Returns 0 or an error number.
  int post(const Write& write);
  /// Posts any operation, and returns 0 or an error number. A read fills `places.source`, and a
  /// send ignores `places.remote_offset`.
  int post(ibv_wr_opcode opcode, const Write& places);
  /// Posts a receive. The buffer must be in the arena, or empty.
  void post_receive(std::span<std::byte> buffer = {});
  /// Returns whether the queue pair is in the error state.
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
