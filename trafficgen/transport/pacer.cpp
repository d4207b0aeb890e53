#include "trafficgen/transport/pacer.hpp"

#include <algorithm>

namespace railyard::traffic {

Pacer::Pacer(EventLoop& loop, std::optional<BitRate> rate)
    : rate_(rate), timer_(loop, [this] { run(); }) {}

void Pacer::run() {
  for (Event event = next_event(); event.user != nullptr; event = next_event()) {
    if (rate_ && event.time > Clock::now()) {
      if (!timer_.pending() || timer_at_ != event.time) {
        timer_at_ = event.time;
        timer_.fire_at(event.time);
      }
      return;
    }
    apply(event);
  }
}

/// Finds the earliest event: a waiting message enters the port, or one in the port ends. While n
/// messages share the port, each takes n times its remaining work to end.
Pacer::Event Pacer::next_event() {
  Event first;
  for (User& user : users_) {
    Event event;
    if (user.work_left) {
      event = {&user, last_event_ + *user.work_left * active_};
    } else if (const std::optional<Paced::Waiting> waiting = user.end->waiting()) {
      event = {&user, std::max(last_event_, waiting->since), waiting->bytes};
    }
    first = event.time < first.time ? event : first;
  }
  return first;
}

void Pacer::apply(const Event& event) {
  for (User& user : users_) {
    if (user.work_left) {
      *user.work_left -= (event.time - last_event_) / active_;
    }
  }
  last_event_ = event.time;
  User& user = *event.user;
  if (user.work_left) {
    user.work_left.reset();
    --active_;
    user.end->end();
  } else {
    user.work_left = rate_ ? to_ticks(Bytes{event.bytes} / *rate_) : Clock::duration{};
    ++active_;
    user.end->begin(event.time);
  }
}

}  // namespace railyard::traffic
