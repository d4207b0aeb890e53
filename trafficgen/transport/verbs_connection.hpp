// What both ends of a verbs connection do alike: connect the planes, and lose and regain them.
//
// When an end sees a plane fail, it replaces the plane's queue pairs and sends a note. The other
// end does the same, if it has not already. The receiver's note says how many writes had arrived,
// so the sender repeats exactly the rest: repeating one that arrived would undo a reduction. The
// sender then probes the new queue pairs, and once all of them answer, the plane is live again.
#pragma once

#include <deque>

#include "trafficgen/transport/verbs_port.hpp"

namespace railyard::traffic {

using VerbsPorts = std::deque<VerbsPort>;

/// The immediate of a data write: which message of the window it belongs to, and its size.
struct PieceTag {
  std::uint32_t slot = 0;
  std::uint32_t bytes = 0;
  [[nodiscard]] std::uint32_t encode() const { return slot << 24U | bytes; }
  static PieceTag decode(std::uint32_t value) { return {value >> 24U, value & 0xffffffU}; }
};

using GrantTable = std::array<Grant, Connection::window>;

class VerbsConnection : public Connection {
 public:
  VerbsConnection(TransportContext& context, ConnectionId id, VerbsPorts& ports,
                  const VerbsSettings& settings);

  [[nodiscard]] std::string offer() const override;
  void accept(std::string_view offer) override;
  void on_note(std::string_view note) override;
  [[nodiscard]] std::optional<int> path_mtu() const override { return mtu_; }

 protected:
  [[nodiscard]] int planes() const { return static_cast<int>(planes_.size()); }
  [[nodiscard]] bool is_live(int plane) const { return planes_[plane].state == State::live; }
  [[nodiscard]] int live_planes() const;
  [[nodiscard]] TransportError error_on(int plane, const std::string& cause) const;
  /// If the write cannot be posted, the plane is lost.
  void post_write(int plane, int qp, const Write& write);

  virtual void on_written(int plane, int qp) = 0;
  virtual void on_immediate(int plane, int qp, std::uint32_t value) = 0;
  /// Both ends have given up the plane's old queue pairs; so many writes had reached the peer's.
  virtual void on_fenced(int plane, const std::vector<std::uint64_t>& arrived) = 0;
  /// At the sender: every queue pair of a lost plane has answered a probe.
  virtual void on_restored(int /*plane*/) {}

  const VerbsSettings settings_;
  int mtu_ = 4096;
  /// One table for each plane, because a copy can arrive late. The receiver uses only its first.
  std::span<GrantTable> grant_tables_;
  std::uint64_t remote_grant_tables_ = 0;

 private:
  enum class State { live, awaiting_peer, unroutable, probing };

  struct Plane {
    VerbsPort* port = nullptr;
    State state = State::live;
    PortAddress remote;
    std::deque<QueuePair> qps;
    std::vector<std::uint64_t> arrived;
    int probe_rounds = 0;  ///< Each is one write on every queue pair.
    int probes_answered = 0;
    std::unique_ptr<Timer> retry;
  };

  [[nodiscard]] bool is_sender() const { return id_.sender == context_.rank; }
  [[nodiscard]] std::string qp_numbers(int plane) const;
  /// Takes the peer's queue pair numbers off the bytes. Returns 0 or an error number.
  int connect_plane(int plane, std::string_view& numbers);
  void on_completion(int plane, int qp, const ibv_wc& completion);
  void lose(int plane, const std::string& cause);
  void try_again(int plane);

  std::deque<Plane> planes_;
};

std::unique_ptr<Connection> make_verbs_sender(TransportContext& context, ConnectionId id,
                                              VerbsPorts& ports, const VerbsSettings& settings);
std::unique_ptr<Connection> make_verbs_receiver(TransportContext& context, ConnectionId id,
                                                VerbsPorts& ports, const VerbsSettings& settings);

}  // namespace railyard::traffic
