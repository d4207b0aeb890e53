// The clock of Railyard's QEMU guest counts instructions, and skips ahead when the guest is idle.
// Left alone, an idle guest would race through time and use a whole core. The pacer decides when
// QEMU should be frozen: while no client is connected to the server inside the guest, and
// optionally while the guest's clock is ahead of the wall clock. It also notices a guest that
// hangs. It does no I/O itself.
#pragma once

#include "controller/lab/protocol/multiplexer.hpp"

namespace railyard {

class Pacer {
 public:
  /// If `paced`, the guest's clock may not run ahead of the wall clock while the guest runs only
  /// users' commands, such as a shell. The guest sends regular heartbeats with its clock's time,
  /// and counts as hung once it has run for `patience` without one.
  Pacer(bool paced, Seconds patience) : paced_(paced), patience_(patience) {}

  void hear(Heartbeat heartbeat);
  /// Records that `wall_time` has passed. `connected` says that a client is connected. `spoke` says
  /// that something was just sent to the guest, which must run to answer it.
  void advance(Seconds wall_time, bool connected, bool spoke);

  [[nodiscard]] bool frozen() const { return idle_ || lead_ > Seconds{}; }
  [[nodiscard]] bool hung() const { return silence_ > patience_; }
  /// Returns how long the caller may wait before it calls `advance` again.
  [[nodiscard]] Seconds next_check() const;

 private:
  bool paced_;
  Seconds patience_;
  Seconds guest_time_{};
  Seconds lead_{};     ///< How far the guest's clock is ahead of the wall clock.
  Seconds silence_{};  ///< Wall time that the guest has run since its last heartbeat.
  /// The number of heartbeats that must still arrive before the guest has surely read what was
  /// sent.
  int beats_owed_ = 1;
  bool idle_ = false;
};

}  // namespace railyard
