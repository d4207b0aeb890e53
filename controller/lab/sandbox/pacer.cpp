#include "controller/lab/sandbox/pacer.hpp"

#include <algorithm>

namespace railyard {
namespace {

constexpr Seconds longest_hold{2};
constexpr Seconds running_check{1};
constexpr Seconds idle_check{3600};

}  // namespace

void Pacer::hear(Heartbeat heartbeat) {
  const Seconds step = heartbeat.guest_time - std::exchange(guest_time_, heartbeat.guest_time);
  silence_ = {};
  beats_owed_ = std::max(0, beats_owed_ - 1);
  lead_ = paced_ && !heartbeat.working && beats_owed_ == 0 ? std::min(lead_ + step, longest_hold)
                                                           : Seconds{};
}

void Pacer::advance(Seconds wall_time, bool connected, bool spoke) {
  if (!frozen()) {
    // A longer gap is this process having been suspended, which is not the guest's silence.
    silence_ += std::min(wall_time, 2 * running_check);
  }
  lead_ = spoke ? Seconds{} : std::max(Seconds{}, lead_ - wall_time);
  beats_owed_ = spoke ? 2 : beats_owed_;
  idle_ = !connected && beats_owed_ == 0;
}

Seconds Pacer::next_check() const {
  if (idle_) {
    return idle_check;
  }
  return frozen() ? lead_ : running_check;
}

}  // namespace railyard
