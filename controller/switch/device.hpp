// A switch or a NIC, which decides when each packet leaves and whether it is marked. Linux has
// already routed the packet. There is no clock in here: every call is told the time.
#pragma once

#include "controller/switch/device_port.hpp"

namespace railyard::asic {

class Device {
 public:
  explicit Device(Wire& wire) : wire_(wire) {}

  /// What is queued stays queued, except at a port that is down or has a new cable.
  void configure(Seconds now, const DeviceSettings& settings);
  [[nodiscard]] const DeviceSettings& settings() const { return settings_; }

  /// A packet is to leave by the port.
  void offer(Seconds now, std::size_t port, Packet packet);
  /// A frame has come in. Pause frames, CNPs and marked packets matter; their headers are enough.
  void hear(Seconds now, std::size_t port, std::string_view frame);
  /// Does what is due, and says when more will be. Call it after any of the three above.
  Seconds advance(Seconds now);

  /// By port, without their names. `held` and `paused` are in the time of `now`.
  [[nodiscard]] std::vector<LinkCounters> counters(Seconds now) const;
  [[nodiscard]] bool holds_packets() const;

 private:
  bool admit(Seconds now, const Lane& lane, std::size_t priority, Packet& packet);
  void release(Seconds now, std::size_t priority, const Packet& packet);
  void signal(Seconds now, DevicePort& port, std::size_t priority);
  std::size_t flush(Seconds now, Lane& lane, std::size_t priority);
  void watch(Seconds now, DevicePort& port, std::size_t priority);
  void serve(Seconds now, DevicePort& port);
  void answer_mark(Seconds now, std::size_t port, std::string_view frame, const Header& header);

  Wire& wire_;
  DeviceSettings settings_;
  Policy policy_;
  SharedBuffer buffer_;  ///< A NIC does not use it: what a NIC has to send is in its host's memory.
  std::deque<DevicePort> ports_;
  Dice marking_;
  std::map<FlowKey, Seconds> next_cnp_;  ///< By sender: the earliest time for one.
};

}  // namespace railyard::asic
