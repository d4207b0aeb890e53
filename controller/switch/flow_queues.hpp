// In Railyard's model of a switch or NIC (see device.hpp), a FlowQueues holds the packets that wait
// at one port and priority. A NIC keeps a queue for each flow, such as an RDMA queue pair, so that
// congestion control can slow one flow alone. The flows take turns, and get equal shares of bytes.
// A switch gives every packet the same key, and so has a single queue.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "controller/switch/packet.hpp"
#include "controller/switch/rate_control.hpp"

namespace railyard::asic {

/// Shares a port by start-time fair queueing. Each contender, such as a flow, keeps a number called
/// its tag, which grows by the cost of what it sends. The contender for which turn_of(tag) is
/// lowest goes next.
class Turns {
 public:
  /// A turn is never earlier than the last one taken, so an idle contender saves up no credit.
  [[nodiscard]] double turn_of(double tag) const { return std::max(tag, clock_); }
  void take(double& tag, double cost) {
    clock_ = turn_of(tag);
    tag = clock_ + cost;
  }

 private:
  double clock_ = 0;
};

class FlowQueues {
 public:
  void push(const FlowKey& key, Packet packet);
  /// RoCE retransmits everything from a lost packet onwards. If `request` starts such a
  /// retransmission, the queued packets that it makes obsolete need not be sent. This removes and
  /// returns them: the requests of its flow with the same or a later sequence number.
  std::vector<Packet> go_back(const Header& request);
  std::vector<Packet> clear();
  /// Tells a flow's rate control that a congestion notification packet (CNP) has arrived. It does
  /// nothing if the flow is not known here.
  void slow_down(Seconds now, const FlowKey& key, const Dcqcn& settings, BitRate line_rate);

  /// Returns the earliest time at which a waiting flow's rate lets it send.
  [[nodiscard]] Seconds ready_at() const;
  /// Removes and returns the next packet to send. `now` must not be before ready_at().
  Packet pop(Seconds now, BitRate line_rate);
  [[nodiscard]] Bytes depth() const { return depth_; }

 private:
  struct Flow {
    std::deque<Packet> packets;
    double tag = 0;
    Seconds ready_at{};
    std::optional<RateControl> control;  ///< This is empty until the flow's first CNP.
  };

  std::vector<Packet> remove(Flow& flow, const std::deque<Packet>::iterator& from);

  std::map<FlowKey, Flow> flows_;
  std::vector<Flow*> waiting_;
  Turns turns_;
  Bytes depth_;
};

}  // namespace railyard::asic
