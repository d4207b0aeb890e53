// One thread sleeps on descriptors and timers. Boost.Asio does the work, behind this small face,
// so that it is compiled once.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "common/units.hpp"

namespace railyard::traffic {

using Clock = std::chrono::steady_clock;

inline Clock::duration to_ticks(Seconds time) {
  return std::chrono::duration_cast<Clock::duration>(time);
}

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  /// Sleeps until one callback has run. What the callback throws comes out here.
  void run_one();
  /// Runs the callbacks that are due, without sleeping.
  void run_due();

 private:
  friend class Watch;
  friend class Timer;
  struct State;
  std::unique_ptr<State> state_;
};

/// Calls back, once for each request, when a descriptor is ready. It does not own the descriptor.
class Watch {
 public:
  Watch(EventLoop& loop, int descriptor, std::function<void()> on_ready);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  void await_readable();
  void await_writable();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

class Timer {
 public:
  Timer(EventLoop& loop, std::function<void()> on_time);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  /// Replaces any earlier request.
  void fire_at(Clock::time_point time);
  void fire_after(Seconds time) { fire_at(Clock::now() + to_ticks(time)); }
  [[nodiscard]] bool pending() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace railyard::traffic
