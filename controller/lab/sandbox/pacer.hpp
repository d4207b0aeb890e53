// Left alone, an idle guest leaps through time and uses a whole core. This decides when it runs.
#pragma once

#include "controller/lab/protocol/multiplexer.hpp"

namespace railyard {

class Pacer {
 public:
  Pacer(bool paced, Seconds patience) : paced_(paced), patience_(patience) {}

  void hear(Heartbeat heartbeat);
  /// `spoke` means that something was just sent to the guest, which must run to answer.
  void advance(Seconds wall_time, bool connected, bool spoke);

  [[nodiscard]] bool frozen() const { return idle_ || lead_ > Seconds{}; }
  [[nodiscard]] bool hung() const { return silence_ > patience_; }
  [[nodiscard]] Seconds next_check() const;

 private:
  bool paced_;
  Seconds patience_;
  Seconds guest_time_{};
  Seconds lead_{};      ///< Of the guest's clock over the wall clock.
  Seconds silence_{};   ///< Wall time that the guest has run since its last heartbeat.
  int beats_owed_ = 1;  ///< Heartbeats to hear before the guest has surely read what was sent.
  bool idle_ = false;
};

}  // namespace railyard
