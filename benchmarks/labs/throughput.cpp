#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "benchmarks/labs/parts.hpp"
#include "benchmarks/support/harness.hpp"
#include "controller/report/text/columns.hpp"

namespace railyard::labs {
namespace {

/// The release that this build is held against. Its hosts had shadow ports.
constexpr const char* earlier_release = "11549f4";

/// The demo's three workloads. The small ones around them keep the lab's start and end out of the
/// measurement.
constexpr const char* workloads = R"(diagnose = false
workload = [
  { name = "before", collective = "all_reduce", size = "64KiB" },
  { name = "ring", collective = "all_reduce", size = "4MiB" },
  { name = "all-to-all", collective = "all_to_all", size = "4MiB", qps = 4 },
  { name = "scattered-ring", collective = "all_reduce", size = "4MiB", qps = 4, placement = "scattered" },
  { name = "after", collective = "all_reduce", size = "64KiB" },
])";

/// Builds the earlier release from this repository's history, and returns its `railyard`.
fs::path build_earlier_release() {
  const fs::path folder = scratch_folder("labs") / earlier_release;
  if (!fs::exists(folder)) {
    run_checked({{"git", "clone", "--quiet", "--shared", "--no-checkout", ".", folder}});
  }
  run_checked({.argv = {"git", "checkout", "--quiet", earlier_release}, .folder = folder});
  run_checked({.argv = {folder / "scripts/build"}, .env = {{"RAILYARD_TARGET", "railyard"}}}, "",
              Seconds{3600});
  return folder / "build/bin/railyard";
}

struct Throughput {
  double mebibytes_per_cpu_second = 0;
  std::map<std::string, double> times;  ///< Each workload's time, by its name.
};

Throughput throughput_of(const fs::path& program, const fs::path& scenario) {
  const TimedRun timed =
      time_railyard({"run", scenario, "--json", "-o", scratch_folder("labs") / "out"}, {}, program);
  const nlohmann::json all = timed.document().at("cases").at(0).at("workloads");
  Throughput seen;
  double mebibytes = 0;
  for (std::size_t i = 1; i + 1 < all.size(); ++i) {
    mebibytes += payload_mebibytes(all[i]);
    seen.times[all[i].at("name")] = all[i].at("time_s");
  }
  seen.mebibytes_per_cpu_second =
      mebibytes / (timed.at("running after") - timed.at("running ring")).cpu.count();
  return seen;
}

Throughput median_throughput(std::vector<Throughput> runs) {
  std::ranges::sort(runs, {}, &Throughput::mebibytes_per_cpu_second);
  return runs.at(runs.size() / 2);
}

/// Runs the two builds in turn, so that a change in the machine's speed affects both alike.
bool compare_builds(const fs::path& earlier, const std::string& ports, const std::string& more_keys,
                    double least_gain) {
  constexpr int rounds = 3;
  const fs::path fabric = scratch_folder("labs") / "fabrics" / (ports + ".toml");
  write_file(fabric, read_file("topologies/dual-plane.toml") + more_keys);
  const fs::path scenario = write_scenario(fabric, workloads);
  std::vector<Throughput> befores;
  std::vector<Throughput> nows;
  for (int round = 0; round < rounds; ++round) {
    befores.push_back(throughput_of(earlier, scenario));
    nows.push_back(throughput_of(sibling_program("railyard"), scenario));
  }
  const Throughput before = median_throughput(befores);
  const Throughput now = median_throughput(nows);
  std::vector<Row> rows{{"", earlier_release, "this build"},
                        {"MiB a CPU second", fmt::format("{:.1f}", before.mebibytes_per_cpu_second),
                         fmt::format("{:.1f}", now.mebibytes_per_cpu_second)}};
  double drift = 0;
  for (const auto& [name, time] : before.times) {
    rows.push_back({name + ", us", fmt::format("{:.2f}", time * 1e6),
                    fmt::format("{:.2f}", now.times.at(name) * 1e6)});
    drift = std::max(drift, std::abs(now.times.at(name) / time - 1));
  }
  fmt::print("dual-plane on {} ports: the median of {}\n{}", ports, rounds,
             align_columns(rows, "<>>"));
  const double gain = now.mebibytes_per_cpu_second / before.mebibytes_per_cpu_second;
  const bool fast = judge("payload a CPU second, now over then", gain,
                          fmt::format("at least {}", least_gain), gain >= least_gain);
  return judge("largest change in a time", drift, "at most 0.01", drift <= 0.01) && fast;
}

}  // namespace

bool measure_throughput() {
  const fs::path earlier = build_earlier_release();
  const nlohmann::json profile = fs::absolute("configs/qos/lossless.toml").string();
  const bool tc_is_fast = compare_builds(earlier, "tc", "", 2.5);
  return compare_builds(earlier, "asic", "qos = " + profile.dump(), 1) && tc_is_fast;
}

}  // namespace railyard::labs
