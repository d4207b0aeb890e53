// One port of a switch or NIC: its eight queues, the choice among them, and its rate.
#pragma once

#include "controller/model/observation/observation.hpp"
#include "controller/switch/cable_end.hpp"
#include "controller/switch/flow_queues.hpp"
#include "controller/switch/pause_gate.hpp"
#include "controller/switch/policy.hpp"
#include "controller/switch/shared_buffer.hpp"

namespace railyard::asic {

/// All that a port keeps for one priority, in both directions.
struct Lane {
  FlowQueues queue;
  PauseGate gate;
  double tag = 0;
  IngressAccount ingress;
  Seconds renew_pause_at = never;  ///< Set while the far end is asked to pause.
  PriorityCounters counters;
};

class DevicePort {
 public:
  DevicePort(Wire& wire, std::size_t index) : cable(wire, index) {}

  /// The priority to send from now. If there is none, `due` is brought forward to when to ask
  /// again.
  std::optional<std::size_t> choose(Seconds now, const Policy& policy);
  /// The packet goes as its first bit does, and the port is then busy for its length.
  void send(Seconds now, std::size_t priority, const Policy& policy, Packet packet);
  /// Sends a pause frame if the far end does not know this yet, or would soon forget.
  void ask_pause(Seconds now, std::size_t priority, bool pause);

  [[nodiscard]] LinkCounters counters(Seconds now) const;
  void clear_counters(Seconds now);

  PortSettings settings;
  std::array<Lane, priority_count> lanes;
  CableEnd cable;
  Seconds due = never;  ///< When it next has something to do.

 private:
  [[nodiscard]] Seconds time_held(Seconds now) const;

  Turns turns_;
  Seconds free_at_{};
  Seconds held_since_ = never;
  LinkCounters totals_;  ///< Those that no lane has.
};

}  // namespace railyard::asic
