// Whether the far end has stopped one queue, and the watchdog that ends too long a stop.
#pragma once

#include "controller/switch/settings.hpp"

namespace railyard::asic {

class PauseGate {
 public:
  /// A pause frame has come. Its length replaces what is left of the last.
  void pause(Seconds now, Seconds length);
  /// The watchdog has fired. Pauses count for nothing until there has been none for `restore`.
  void trip(Seconds now, Seconds restore);
  /// Forgets both.
  void open(Seconds now);

  [[nodiscard]] bool closed(Seconds now) const { return now < until_ && !tripped(now); }
  [[nodiscard]] bool tripped(Seconds now) const { return restore_ && now < until_ + *restore_; }
  /// Of a gate that is closed.
  [[nodiscard]] Seconds closed_since() const { return since_; }
  [[nodiscard]] Seconds closed_until() const { return until_; }
  [[nodiscard]] Seconds time_closed(Seconds now) const;

 private:
  Seconds since_{};
  Seconds until_{};
  Seconds earlier_{};               ///< The time closed before `since_`.
  std::optional<Seconds> restore_;  ///< Set by a trip.
};

}  // namespace railyard::asic
