#include <fmt/core.h>

#include <future>

#include "benchmarks/labs/parts.hpp"

namespace railyard::labs {
namespace {

TimedRun run_demo(const std::string& output) {
  return run_file("configs/scenarios/demo.toml", {}, output);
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
    const Process hogs({{"sh", "-c", "for hog in 1 2 3 4; do while :; do :; done & done; wait"}},
                       {});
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

}  // namespace railyard::labs
