#include <fmt/core.h>

#include <future>

#include "benchmarks/labs/parts.hpp"
#include "benchmarks/support/harness.hpp"

namespace railyard::labs {
namespace {

TimedRun run_demo(const std::string& output) {
  return run_file("configs/scenarios/demo.toml", {}, output);
}

/// Keeps the CPU busy with four processes, until the result is destroyed.
Process start_hogs() {
  return {{{"sh", "-c", "for hog in 1 2 3 4; do while :; do :; done & done; wait"}}, {}};
}

}  // namespace

bool measure_repeatability() {
  std::vector<TimedRun> runs;
  const auto two_at_once = [&] {
    auto other = std::async(std::launch::async, run_demo, "beside");
    runs.push_back(run_demo("out"));
    runs.push_back(other.get());
  };
  forget_snapshots();
  two_at_once();  // Both start cold, and race to keep the snapshot.
  forget_snapshots();
  {
    const Process hogs = start_hogs();
    runs.push_back(run_demo("out"));
    two_at_once();
  }
  two_at_once();
  while (runs.size() < 20) {
    runs.push_back(run_demo("out"));
  }
  fmt::print(
      "{} runs of the demo: 3 cold, 3 beside four CPU hogs, 6 two at once\n"
      "the first's exit code: {}\nthe last took {:.0f} s\n",
      runs.size(), runs.front().finished.status, runs.back().total.wall.count());
  return judge_agreement(runs) && runs.front().finished.status == 0;
}

bool measure_stability() {
  constexpr int starts = 100;
  const fs::path scenario = write_scenario(
      "topologies/two-hosts.toml",
      R"(workload = [{ name = "ring", collective = "all_reduce", size = "256KiB" }])");
  const Process hogs = start_hogs();
  std::vector<TimedRun> runs;
  int troubled = 0;
  while (runs.size() < starts) {
    const Finished& ended = runs.emplace_back(run_file(scenario, {"--no-snapshot"})).finished;
    // After a panic, `run` warns and tries once more, so its exit code alone could hide one.
    if (ended.status != 0 || ended.err.find("warning") != std::string::npos) {
      fmt::print("{}", ended.err);
      ++troubled;
    }
  }
  fmt::print("{} cold starts of two-hosts, each with a ring, beside four CPU hogs\n", starts);
  const bool agree = judge_agreement(runs);
  return judge("starts that failed or warned", troubled, "0", troubled == 0) && agree;
}

}  // namespace railyard::labs
