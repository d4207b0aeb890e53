// One direction of a rank's scale-up port, whose rate the connections that have data share equally.
// Times follow from the rate alone, so a timer that fires late does not slow what comes after.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/units.hpp"
#include "trafficgen/transport/event_loop.hpp"

namespace railyard::traffic {

/// A connection's end, which passes one message at a time through the port.
class Paced {
 public:
  struct Waiting {
    Clock::time_point since;
    std::uint64_t bytes = 0;
  };
  virtual ~Paced() = default;
  virtual std::optional<Waiting> waiting() = 0;
  virtual void begin(Clock::time_point start) = 0;
  virtual void end() = 0;
};

class Pacer {
 public:
  /// Without a rate, a message ends as soon as it begins.
  Pacer(EventLoop& loop, std::optional<BitRate> rate);

  void add(Paced& end) { users_.push_back({&end}); }
  /// Catches up with the clock. Call it whenever a message may have begun to wait.
  void run();

 private:
  struct User {
    Paced* end = nullptr;
    std::optional<Clock::duration> work_left;  ///< What its message would take at the full rate.
  };
  struct Event {
    User* user = nullptr;
    Clock::time_point time = Clock::time_point::max();
    std::uint64_t bytes = 0;  ///< Of a message that begins.
  };

  Event next_event();
  void apply(const Event& event);

  std::optional<BitRate> rate_;
  Timer timer_;
  Clock::time_point timer_at_;
  std::vector<User> users_;
  int active_ = 0;
  Clock::time_point last_event_;
};

}  // namespace railyard::traffic
