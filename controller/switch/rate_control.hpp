// The sender's half of DCQCN, for one queue pair (Zhu and others, SIGCOMM 2015, section 3.1).
// Timers are caught up with when the rate is asked for, so an idle queue pair costs nothing.
#pragma once

#include "controller/switch/settings.hpp"

namespace railyard::asic {

/// The profile's settings, with those that follow from the port's rate filled in.
Dcqcn at_line_rate(Dcqcn settings, BitRate line_rate);

class RateControl {
 public:
  RateControl(const Dcqcn& settings, BitRate line_rate);

  /// A CNP has come. If the last cut is too recent, the next waits for `decrease_period` to pass.
  void notify(Seconds now);
  void count_sent(Seconds now, Bytes size);
  BitRate rate(Seconds now);

 private:
  void catch_up(Seconds now);
  void cut(Seconds now);
  void increase();

  Dcqcn settings_;
  BitRate line_rate_;
  BitRate current_;
  BitRate target_;
  double alpha_ = 1;  ///< As of the last cut.
  std::optional<Seconds> last_cut_;
  Seconds next_cut_ = never;
  Seconds next_increase_ = never;
  Bytes sent_;  ///< Towards the byte counter's next step.
  int timer_steps_ = 0;
  int byte_steps_ = 0;
};

}  // namespace railyard::asic
