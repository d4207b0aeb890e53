// The sending end of a verbs connection: it cuts granted messages into pieces, one write each, and
// spreads them over planes and queue pairs.
#include <algorithm>

#include "trafficgen/transport/plane_balancer.hpp"
#include "trafficgen/transport/verbs_connection.hpp"

namespace railyard::traffic {
namespace {

// What adaptive failover keeps in flight on each plane: a few round trips' worth.
constexpr Bytes adaptive_window_in_software = 96_KiB;
constexpr Bytes adaptive_window_in_hardware = 1_MiB;
/// Each write costs an acknowledgement and two wake-ups, as much CPU time as a packet of data.
constexpr std::uint64_t cheap_piece_bytes = (16_KiB).count;
constexpr std::uint64_t qps_always_shared = 4;
constexpr std::uint64_t most_messages_per_turn = 4;
/// As NCCL aligns the parts of a message.
constexpr std::uint64_t piece_alignment = 128;

constexpr std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

class VerbsSender final : public VerbsConnection {
 public:
  VerbsSender(TransportContext& context, ConnectionId id, VerbsPorts& ports,
              const VerbsSettings& settings)
      : VerbsConnection(context, id, ports, settings),
        lanes_(ports.size() * settings.qps),
        // Connections start on different planes, so that small messages use them all.
        turn_(id.sender + id.receiver + id.channel) {
    if (settings.failover == Failover::adaptive) {
      const Bytes each = ports.front().description().software ? adaptive_window_in_software
                                                              : adaptive_window_in_hardware;
      balancer_.emplace(planes(), each.count * ports.size());
    }
  }

  void flush() override {
    while (!repeats_.empty() || cut_next_message()) {
      Piece& rest = repeats_.empty() ? uncut_ : repeats_.back();
      const std::optional<PlaneBalancer::Choice> choice = choose(rest.bytes);
      if (!choice) {
        return;
      }
      const int qp = next_qp_[choice->plane];
      Lane& lane = lane_of(choice->plane, qp);
      if (lane.is_full()) {
        return;
      }
      const Piece piece{rest.message, rest.offset, std::min(rest.bytes, choice->bytes)};
      rest.offset += piece.bytes;
      rest.bytes -= piece.bytes;
      if (!repeats_.empty() && rest.bytes == 0) {
        repeats_.pop_back();
      }
      turn_ = choice->plane + 1;
      next_qp_[choice->plane] = (qp + 1) % settings_.qps;
      pieces_left_ = std::max<std::uint64_t>(pieces_left_, 2) - 1;
      send(choice->plane, qp, piece);
    }
  }

  void blame_stall() const override {
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
      if (lanes_[lane].written != lanes_[lane].acknowledged) {
        throw error_on(static_cast<int>(lane) / settings_.qps, "its writes are not acknowledged");
      }
    }
  }

 private:
  struct Piece {
    std::uint64_t message = 0;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
  };

  /// The writes that one queue pair has in flight.
  struct Lane {
    std::array<Piece, QueuePair::send_depth> pieces;
    std::uint64_t written = 0;
    std::uint64_t acknowledged = 0;
    Piece& at(std::uint64_t number) { return pieces[number % pieces.size()]; }
    [[nodiscard]] bool is_full() const { return written - acknowledged == pieces.size(); }
  };

  Lane& lane_of(int plane, int qp) { return lanes_[plane * settings_.qps + qp]; }

  /// Returns how many of a plane's queue pairs share its part of one message. The next message uses
  /// the queue pairs that follow. Messages on different queue pairs share the port, and so finish
  /// together instead of in order, which starves a pipeline. A few messages must therefore cover
  /// all the queue pairs, even if that makes the pieces small.
  [[nodiscard]] std::uint64_t qps_for(std::uint64_t bytes) const {
    const std::uint64_t qps = settings_.split ? settings_.qps : 1;
    return std::min(qps, std::max({bytes / cheap_piece_bytes, qps_always_shared,
                                   divide_up(qps, most_messages_per_turn)}));
  }

  /// Starts the next granted message if the last is used up. Returns whether `uncut_` holds data.
  bool cut_next_message() {
    if (uncut_.bytes == 0 && started_ < std::min(posted_, granted_)) {
      const std::uint64_t bytes = message(started_).size();
      check_grant(grants_[started_ % window], bytes, peer());
      unacknowledged_bytes_[started_ % window] = bytes;
      uncut_ = {started_++, 0, bytes};
      const std::uint64_t live = live_planes();
      pieces_left_ = std::min(live * qps_for(bytes / live), divide_up(bytes, mtu_));
    }
    return uncut_.bytes > 0;
  }

  std::optional<PlaneBalancer::Choice> choose(std::uint64_t bytes) {
    if (balancer_) {
      std::bitset<max_planes> usable;
      for (int plane = 0; plane < planes(); ++plane) {
        usable[plane] = is_live(plane) && !lane_of(plane, next_qp_[plane]).is_full();
      }
      return balancer_->choose(usable);
    }
    int plane = turn_ % planes();
    while (!is_live(plane)) {  // One always is: losing the last fails the job.
      plane = (plane + 1) % planes();
    }
    const std::uint64_t pieces = repeats_.empty() ? pieces_left_ : 1;
    return {{plane, divide_up(bytes, pieces * piece_alignment) * piece_alignment}};
  }

  void send(int plane, int qp, const Piece& piece) {
    Lane& lane = lane_of(plane, qp);
    lane.at(lane.written++) = piece;
    if (balancer_) {
      balancer_->on_sent(plane, piece.bytes);
    }
    const auto slot = static_cast<std::uint32_t>(piece.message % window);
    post_write(plane, qp,
               {message(piece.message).subspan(piece.offset, piece.bytes),
                grants_[slot].offset + piece.offset,
                PieceTag{slot, static_cast<std::uint32_t>(piece.bytes)}.encode()});
  }

  void acknowledge(int plane, Lane& lane) {
    const Piece& piece = lane.at(lane.acknowledged++);
    payload_bytes_[plane] += piece.bytes;
    unacknowledged_bytes_[piece.message % window] -= piece.bytes;
    while (completed_ < started_ && unacknowledged_bytes_[completed_ % window] == 0) {
      ++completed_;
    }
    if (balancer_) {
      balancer_->on_delivered(plane, piece.bytes);
    }
    ++context_.progress;
  }

  void on_written(int plane, int qp) override {
    acknowledge(plane, lane_of(plane, qp));
    flush();
  }

  /// The value is the low 32 bits of the number of messages granted. Another plane may already have
  /// brought a newer one.
  void on_immediate(int plane, int /*qp*/, std::uint32_t value) override {
    const auto news = static_cast<std::int32_t>(value - static_cast<std::uint32_t>(granted_));
    for (std::int32_t count = 0; count < news; ++count, ++granted_) {
      grants_[granted_ % window] = grant_tables_[plane][granted_ % window];
    }
    flush();
  }

  void on_fenced(int plane, const std::vector<std::uint64_t>& arrived) override {
    for (int qp = 0; qp < settings_.qps; ++qp) {
      Lane& lane = lane_of(plane, qp);
      while (lane.acknowledged < std::min(arrived[qp], lane.written)) {
        acknowledge(plane, lane);
      }
      while (lane.acknowledged < lane.written) {
        repeats_.push_back(lane.at(lane.acknowledged++));
      }
      lane = {};
    }
    std::ranges::sort(repeats_, std::greater{}, &Piece::message);
    if (balancer_) {
      balancer_->reset(plane);
    }
  }

  /// While the plane was away, its share dwindled to a trickle.
  void on_restored(int plane) override {
    if (balancer_) {
      balancer_->reset(plane);
    }
  }

  std::uint64_t granted_ = 0;
  std::uint64_t started_ = 0;
  GrantTable grants_{};
  std::array<std::uint64_t, window> unacknowledged_bytes_{};
  Piece uncut_;  ///< The rest of the newest message.
  std::uint64_t pieces_left_ = 1;
  std::vector<Piece> repeats_;  ///< Pieces that were lost with a plane, with the oldest last.
  std::vector<Lane> lanes_;
  int turn_;
  std::array<int, max_planes> next_qp_{};
  std::optional<PlaneBalancer> balancer_;
};

}  // namespace

std::unique_ptr<Connection> make_verbs_sender(TransportContext& context, ConnectionId id,
                                              VerbsPorts& ports, const VerbsSettings& settings) {
  return std::make_unique<VerbsSender>(context, id, ports, settings);
}

}  // namespace railyard::traffic
