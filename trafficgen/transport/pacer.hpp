// Railyard emulates a fast link between GPUs, such as NVLink, with shared memory. A memory copy has
// no set rate, so a Pacer delays each message as a port of the given rate would. It models one
// direction of one GPU's port, and the connections that have data share the rate equally. Each
// message's start and end are calculated from the rate instead of being read from the clock, so a
// timer that fires late does not delay later messages.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/units.hpp"
#include "trafficgen/transport/event_loop.hpp"

namespace railyard::traffic {

/// One end of a connection, which passes one message at a time through the port.
class Paced {
 public:
  struct Waiting {
    Clock::time_point since;
    std::uint64_t bytes = 0;
  };
  virtual ~Paced() = default;
  /// Returns the next message that is ready to enter the port, if there is one.
  virtual std::optional<Waiting> waiting() = 0;
  /// The Pacer calls this when the message enters the port.
  virtual void begin(Clock::time_point start) = 0;
  /// The Pacer calls this when the whole message has passed the port.
  virtual void end() = 0;
};

class Pacer {
 public:
  /// Without a rate, a message ends as soon as it begins.
  Pacer(EventLoop& loop, std::optional<BitRate> rate);

  void add(Paced& end) { users_.push_back({&end}); }
  /// Begins and ends the messages that are due. Call it whenever a message may have become ready.
  void run();

 private:
  struct User {
    Paced* end = nullptr;
    /// The time that the rest of its current message would take at the port's full rate.
    std::optional<Clock::duration> work_left;
  };
  struct Event {
    User* user = nullptr;
    Clock::time_point time = Clock::time_point::max();
    std::uint64_t bytes = 0;  ///< The size of the message, if the event begins one.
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
