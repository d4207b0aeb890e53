#include "trafficgen/runtime/cpu_meter.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/posix/descriptor.hpp"
#include "common/text.hpp"

namespace railyard::traffic {
namespace {

std::optional<Seconds> read_task_time() {
  return task_time_in_schedstat(try_read_file("/proc/schedstat").value_or(""));
}

}  // namespace

std::optional<Seconds> idle_in_timer_list(std::string_view text) {
  const auto only_value = [&](std::string_view label) -> std::optional<double> {
    const std::size_t at = text.find(label);
    if (at == std::string_view::npos || text.rfind(label) != at) {
      return std::nullopt;
    }
    return std::strtod(std::string(text.substr(text.find(':', at) + 1, 32)).c_str(), nullptr);
  };
  const std::optional<double> nanoseconds = only_value(".idle_sleeptime");
  if (!nanoseconds || only_value(".nohz").value_or(0) == 0) {
    return std::nullopt;
  }
  return Seconds{*nanoseconds * 1e-9};
}

std::optional<Seconds> task_time_in_schedstat(std::string_view text) {
  constexpr std::size_t run_time_field = 7;
  const std::size_t at = text.find("\ncpu");
  if (at == std::string_view::npos || text.rfind("\ncpu") != at) {
    return std::nullopt;
  }
  const std::vector<std::string> fields = split(text.substr(at + 1), ' ');
  if (fields.size() <= run_time_field) {
    return std::nullopt;
  }
  return Seconds{std::strtod(fields[run_time_field].c_str(), nullptr) * 1e-9};
}

std::optional<Seconds> idle_in_stat(std::string_view text, long ticks_per_second) {
  constexpr std::size_t idle_field = 4;  // Waiting for I/O comes next.
  double ticks = 0;
  int cpus = 0;
  for (const std::string& line : split(text.substr(0, text.find("\nintr")), '\n')) {
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() > idle_field + 1 && fields[0].starts_with("cpu") && fields[0] != "cpu") {
      ticks += std::strtod(fields[idle_field].c_str(), nullptr) +
               std::strtod(fields[idle_field + 1].c_str(), nullptr);
      ++cpus;
    }
  }
  if (cpus == 0) {
    return std::nullopt;
  }
  return Seconds{ticks / cpus / static_cast<double>(ticks_per_second)};
}

CpuMeter::CpuMeter() { precise_ = read_idle().has_value(); }

std::optional<Seconds> CpuMeter::read_idle() const {
  return precise_ ? idle_in_timer_list(try_read_file("/proc/timer_list").value_or(""))
                  : idle_in_stat(try_read_file("/proc/stat").value_or(""), sysconf(_SC_CLK_TCK));
}

void CpuMeter::start() {
  idle_at_start_ = read_idle();
  task_time_at_start_ = precise_ ? std::nullopt : read_task_time();
  started_ = Clock::now();
}

void CpuMeter::stop() {
  const Seconds elapsed = Clock::now() - started_;
  if (const std::optional<Seconds> idle = read_idle(); idle && idle_at_start_) {
    idle_ += *idle - *idle_at_start_;
    elapsed_ += elapsed;
    ++periods_;
  }
  if (task_time_at_start_) {
    task_time_ += read_task_time().value_or(*task_time_at_start_) - *task_time_at_start_;
  }
}

std::optional<double> CpuMeter::busy_share() const {
  if (task_time_at_start_ && elapsed_ > Seconds{}) {
    // Both figures are lower bounds: the ticks' is good for long periods, and the tasks' for short.
    const Seconds rounding{periods_ / static_cast<double>(sysconf(_SC_CLK_TCK))};
    return std::clamp(std::max(task_time_, elapsed_ - idle_ - rounding) / elapsed_, 0.0, 1.0);
  }
  // Ticks say nothing about a shorter time than a few of them.
  const Seconds shortest{precise_ ? 0 : 0.05};
  if (elapsed_ <= shortest) {
    return std::nullopt;
  }
  return std::clamp(1 - idle_ / elapsed_, 0.0, 1.0);
}

}  // namespace railyard::traffic
