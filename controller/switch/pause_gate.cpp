#include "controller/switch/pause_gate.hpp"

#include <algorithm>

namespace railyard::asic {

void PauseGate::pause(Seconds now, Seconds length) {
  if (!closed(now) && !tripped(now)) {
    open(now);
  }
  until_ = now + length;
}

void PauseGate::trip(Seconds now, Seconds restore) {
  earlier_ = time_closed(now);
  restore_ = restore;
}

void PauseGate::open(Seconds now) {
  earlier_ = time_closed(now);
  since_ = until_ = now;
  restore_.reset();
}

Seconds PauseGate::time_closed(Seconds now) const {
  return restore_ ? earlier_ : earlier_ + std::min(now, until_) - since_;
}

}  // namespace railyard::asic
