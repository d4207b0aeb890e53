// Whenever the guest idles, which is about once for each packet, QEMU's processor thread hands over
// to its main thread to advance the clock, and waits to be woken again. Across two cores, that
// takes a quarter of QEMU's time. This class therefore keeps all of QEMU's threads on one core.
//
// It does not choose the core, since it cannot know what else the machine runs. It takes the one
// that Linux has given QEMU. If QEMU then gets too little time there, it lets go for a moment, so
// that Linux can find a better one.
#pragma once

#include <sched.h>
#include <sys/types.h>

#include <chrono>

#include "common/units.hpp"

namespace railyard {

class CoreKeeper {
 public:
  explicit CoreKeeper(pid_t process);
  /// Call this often while the process runs. Most calls do nothing.
  void look();

 private:
  void confine_to(const cpu_set_t& cores) const;

  pid_t process_;
  cpu_set_t allowed_{};
  bool confined_ = false;
  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
  Seconds cpu_time_{};  ///< What the process had used at the last look.
};

}  // namespace railyard
