#include "controller/lab/sandbox/core_keeper.hpp"

#include <fmt/core.h>

#include <ctime>
#include <utility>

#include "common/numbers.hpp"
#include "common/text.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

constexpr Seconds time_confined{0.5};
/// This is several rounds of Linux's load balancer.
constexpr Seconds time_free{0.03};
/// A process that shares its core with one other gets about half of it.
constexpr double least_share_of_core = 0.75;

Seconds cpu_time_of(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) {
    clock_gettime(clock, &time);
  }
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::optional<int> last_core_of(pid_t process) {
  constexpr std::size_t place_after_name = 36;
  const std::string stat = try_read_file(fmt::format("/proc/{}/stat", process)).value_or("");
  const auto fields = split(trim(stat.substr(stat.rfind(')') + 1)), ' ');
  return fields.size() > place_after_name ? to_number<int>(fields[place_after_name]) : std::nullopt;
}

}  // namespace

CoreKeeper::CoreKeeper(pid_t process) : process_(process) {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
}

void CoreKeeper::confine_to(const cpu_set_t& cores) const {
  // With this policy, a thread that is woken waits for the one that woke it to go to sleep.
  const sched_param no_priority{};
  std::error_code gone;
  for (fs::directory_iterator task(fmt::format("/proc/{}/task", process_), gone);
       task != fs::directory_iterator(); task.increment(gone)) {
    const pid_t thread = std::stoi(task->path().filename());
    sched_setaffinity(thread, sizeof cores, &cores);
    if (sched_getscheduler(thread) == SCHED_OTHER) {
      sched_setscheduler(thread, SCHED_BATCH, &no_priority);
    }
  }
}

void CoreKeeper::look() {
  const auto now = std::chrono::steady_clock::now();
  const Seconds waited = now - last_look_;
  if (waited < (confined_ ? time_confined : time_free)) {
    return;
  }
  last_look_ = now;
  const Seconds before = std::exchange(cpu_time_, cpu_time_of(process_));
  if (confined_) {
    confined_ = (cpu_time_ - before) / waited >= least_share_of_core;
    if (!confined_) {
      confine_to(allowed_);
    }
  } else if (const auto core = last_core_of(process_)) {
    cpu_set_t one{};
    CPU_SET(*core, &one);
    confine_to(one);
    confined_ = true;
  }
}

}  // namespace railyard
