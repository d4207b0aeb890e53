// The packets that wait at one port and priority. A NIC has a queue for each flow, and they take
// turns by bytes. A switch puts everything into one.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "controller/switch/packet.hpp"
#include "controller/switch/rate_control.hpp"

namespace railyard::asic {

/// Start-time fair queueing: each contender has a tag, and the lowest turn goes first.
class Turns {
 public:
  /// A contender earns nothing while it has nothing to send.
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
  /// Removes the requests that this one, being sent again, makes stale.
  std::vector<Packet> go_back(const Header& request);
  std::vector<Packet> clear();
  /// A CNP has come for the flow, which may not be one of these.
  void slow_down(Seconds now, const FlowKey& key, const Dcqcn& settings, BitRate line_rate);

  /// The earliest time at which a flow's rate lets it send.
  [[nodiscard]] Seconds ready_at() const;
  /// Not before `ready_at`.
  Packet pop(Seconds now, BitRate line_rate);
  [[nodiscard]] Bytes depth() const { return depth_; }

 private:
  struct Flow {
    std::deque<Packet> packets;
    double tag = 0;
    Seconds ready_at{};
    std::optional<RateControl> control;  ///< From its first CNP.
  };

  std::vector<Packet> remove(Flow& flow, const std::deque<Packet>::iterator& from);

  std::map<FlowKey, Flow> flows_;
  std::vector<Flow*> waiting_;
  Turns turns_;
  Bytes depth_;
};

}  // namespace railyard::asic
