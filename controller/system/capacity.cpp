#include "controller/system/capacity.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "controller/system/files.hpp"

namespace railyard {
namespace {

/// Reads the first or the second number in one of the cgroup's files. A container sees its own
/// cgroup at the root. An absent limit, or "max", reads as 0.
double cgroup_number(const char* name, bool second = false) {
  const std::string text = try_read_file(fs::path("/sys/fs/cgroup") / name).value_or("");
  return std::strtod(text.c_str() + (second ? text.find(' ') + 1 : 0), nullptr);
}

}  // namespace

int usable_cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const double quota = cgroup_number("cpu.max");
  return quota > 0
             ? std::min(cores, static_cast<int>(std::ceil(quota / cgroup_number("cpu.max", true))))
             : cores;
}

Bytes installed_memory() {
  const Bytes installed{
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  const Bytes limit{static_cast<std::uint64_t>(cgroup_number("memory.max"))};
  return limit == Bytes{} ? installed : std::min(installed, limit);
}

Bytes available_memory() {
  return std::min(installed_memory(),
                  size_labelled("MemAvailable:", read_file("/proc/meminfo")).value());
}

}  // namespace railyard
