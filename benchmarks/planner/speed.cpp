// Whole commands, as a user runs them: reading the files and generating the fabric count too.
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <sys/wait.h>

#include "benchmarks/planner/sections.hpp"
#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard::planner {
namespace {

constexpr int repeats = 3;
constexpr Bytes memory_target = 2_GiB;
/// Ten times the flows may take at most this many times the CPU time.
constexpr double growth_target = 15;

struct Usage {
  Seconds wall{};
  Seconds cpu{};
  Bytes memory;
};

Usage run_once(const Command& command) {
  const auto start = std::chrono::steady_clock::now();
  Process process(command, {});
  int status = 0;
  rusage usage{};
  const bool ended = wait4(process.pid(), &status, 0, &usage) > 0;
  process.release();
  if (!ended || status != 0) {
    throw MachineError("`{}` failed: run it to see why", join(command.argv, " "));
  }
  const auto seconds = [](timeval time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  };
  return {std::chrono::steady_clock::now() - start,
          seconds(usage.ru_utime) + seconds(usage.ru_stime),
          Bytes{static_cast<std::uint64_t>(usage.ru_maxrss) * 1024}};
}

/// Other work on the machine only ever adds time.
Usage best_run(const Command& command) {
  Usage best = run_once(command);
  for (int repeat = 1; repeat < repeats; ++repeat) {
    const Usage next = run_once(command);
    best = {std::min(best.wall, next.wall), std::min(best.cpu, next.cpu),
            std::max(best.memory, next.memory)};
  }
  return best;
}

struct Priced {
  double flows = 0;
  Usage usage;
};

Priced price(const fs::path& folder, const std::string& collective, int gpus) {
  const std::string railyard = sibling_program("railyard");
  const fs::path fabric = folder / fmt::format("pod-{}.toml", gpus);
  const fs::path scenario = folder / fmt::format("{}-{}.toml", collective, gpus);
  run_checked({{railyard, "plan", "fabric", "--platform", "hgx-b300", "--gpus",
                std::to_string(gpus), "-o", fabric}});
  write_file(scenario, fmt::format("fabric = '{0}'\n[[workload]]\nname = '{1}'\n"
                                   "collective = '{1}'\nsize = '1GiB'\n",
                                   fabric.filename().string(), collective));
  const Command command{{railyard, "plan", "scenario", scenario, "--json"}};
  const auto plan = nlohmann::json::parse(run_checked(command));
  return {plan["cases"][0]["workloads"][0]["flows"], best_run(command)};
}

Row row_of(std::string name, std::string flows, const Usage& usage) {
  return {std::move(name), std::move(flows), fmt::format("{:.2f} s", usage.wall.count()),
          fmt::format("{:.2f} s", usage.cpu.count()),
          fmt::format("{} MiB", usage.memory.count >> 20U)};
}

}  // namespace

bool measure_speed(const fs::path& folder) {
  const Usage boot = best_run({{sibling_program("railyard"), "sandbox", "--", "true"}});
  std::vector<Row> rows{{"", "flows", "wall", "CPU", "memory"},
                        row_of("booting an empty sandbox", "", boot)};
  std::string growths;
  bool met = true;
  for (const auto& [collective, few, many] :
       {std::tuple{"all_to_all", 320, 1024}, {"all_reduce", 1640, 16384}}) {
    const Priced small = price(folder, collective, few);
    const Priced large = price(folder, collective, many);
    for (const auto& [gpus, priced] : {std::pair{few, small}, {many, large}}) {
      rows.push_back(row_of(fmt::format("{} on {} GPUs", collective, gpus),
                            fmt::format("{:.0f}", priced.flows), priced.usage));
    }
    const double flows = large.flows / small.flows;
    const double time = large.usage.cpu / small.usage.cpu;
    growths += fmt::format("{}: {:.1f} times the flows take {:.1f} times the CPU time\n",
                           collective, flows, time);
    met = met && large.usage.wall < boot.wall && large.usage.memory < memory_target &&
          time / flows * 10 <= growth_target;
  }
  fmt::print("{}{}\n", align_columns(rows, "<>>>>"), growths);
  return met;
}

}  // namespace railyard::planner
