// How busy the machine is while a workload is timed: a result that the CPU limited says nothing
// about the fabric.
#pragma once

#include <optional>
#include <string_view>

#include "trafficgen/transport/event_loop.hpp"

namespace railyard::traffic {

/// From /proc/timer_list, in nanoseconds. It is up to date only for the CPU that reads it, so this
/// gives nothing for a machine with several, or whose idle CPU keeps ticking.
std::optional<Seconds> idle_in_timer_list(std::string_view text);
/// From /proc/stat, in ticks: the mean over all CPUs.
std::optional<Seconds> idle_in_stat(std::string_view text, long ticks_per_second);

class CpuMeter {
 public:
  CpuMeter();
  void start();
  void stop();
  /// Over all the stretches so far; nothing if the kernel does not tell.
  [[nodiscard]] std::optional<double> busy_share() const;

 private:
  [[nodiscard]] std::optional<Seconds> read_idle() const;

  bool precise_ = true;
  std::optional<Seconds> idle_at_start_;
  Clock::time_point started_;
  Seconds idle_{};
  Seconds elapsed_{};
};

}  // namespace railyard::traffic
