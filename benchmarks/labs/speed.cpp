#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/labs/parts.hpp"
#include "benchmarks/support/harness.hpp"
#include "controller/report/text/columns.hpp"

namespace railyard::labs {
namespace {

constexpr const char* dual_plane = "topologies/dual-plane.toml";

Row times_row(const std::string& name, Elapsed elapsed) {
  return {name, fmt::format("{:.2f}", elapsed.wall.count()),
          fmt::format("{:.2f}", elapsed.cpu.count())};
}

Elapsed median_of(std::vector<Elapsed> runs) {
  std::ranges::sort(runs, {}, &Elapsed::wall);
  return runs.at(runs.size() / 2);
}

}  // namespace

bool measure_starts() {
  constexpr int rounds = 3;
  const fs::path scenario = write_scenario(
      dual_plane, R"(workload = [{ name = "ring", collective = "all_reduce", size = "64KiB" }])");
  std::vector<Elapsed> boots;
  std::vector<Elapsed> colds;
  std::vector<Elapsed> warms;
  std::vector<Elapsed> changes;
  const fs::path configs = scratch_folder("labs") / "configs";
  write_file(configs / "leaf-a1.conf", read_file("topologies/dual-plane/leaf-a1/frr.conf") +
                                           "ip prefix-list new permit 10.0.0.0/8\n");
  for (int round = 0; round < rounds; ++round) {
    forget_snapshots();
    boots.push_back(time_railyard({"sandbox", "--memory", "1GiB", "--", "true"}).total);
    colds.push_back(run_file(scenario).at("running ring"));
    warms.push_back(run_file(scenario).at("running ring"));
    changes.push_back(run_file(scenario, {"--frr-configs", configs}).at("running ring"));
  }
  const Elapsed boot = median_of(boots);
  const Elapsed cold = median_of(colds);
  const Elapsed warm = median_of(warms);
  const Elapsed changed = median_of(changes);
  fmt::print("From the command to dual-plane's first workload: the median of {}\n{}", rounds,
             align_columns({{"", "wall time, s", "CPU time, s"},
                            times_row("a bare guest's boot", boot),
                            times_row("cold start", cold),
                            times_row("start with a changed FRR config", changed),
                            times_row("warm start", warm)},
                           "<>>"));
  const bool cold_is_fast =
      judge("cold start over boot", cold.wall / boot.wall, "at most 4", cold.wall <= 4 * boot.wall);
  const bool change_is_fast = judge("changed config over cold", changed.wall / cold.wall,
                                    "at most 0.333", 3 * changed.wall <= cold.wall);
  return judge("warm start over cold", warm.wall / cold.wall, "at most 0.125",
               8 * warm.wall <= cold.wall) &&
         cold_is_fast && change_is_fast;
}

bool measure_parallel_cases() {
  std::string text = R"(workload = [{ name = "ring", collective = "all_reduce", size = "4MiB" }])";
  for (int host = 1; host <= 7; ++host) {
    text += fmt::format(
        "\n[[case]]\nname = 'slow-h{0}'\n"
        "faults = [{{ kind = 'rate', link = 'h{0}:r0a', factor = 0.5 }}]",
        host);
  }
  const fs::path scenario = write_scenario(dual_plane, text);
  forget_snapshots();
  const TimedRun cold = run_file(scenario, {"--jobs", "2"});
  const TimedRun serial = run_file(scenario, {"--jobs", "1"});
  const TimedRun parallel = run_file(scenario, {"--jobs", "2"});
  fmt::print("A baseline and 7 cases, diagnosed, from a warm start\n{}",
             align_columns({{"", "wall time, s", "CPU time, s"},
                            times_row("--jobs 1", serial.total),
                            times_row("--jobs 2", parallel.total)},
                           "<>>"));
  const bool same = judge_agreement({serial, parallel, cold});
  const double ratio = parallel.total.wall / serial.total.wall;
  return judge("parallel over serial", ratio, "at most 0.6", ratio <= 0.6) && same;
}

}  // namespace railyard::labs
