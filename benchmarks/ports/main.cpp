// Compares `asic` ports (the switch model) with `tc` ports (Linux's queues), and runs the QoS
// scenarios that are too long for the tests. It runs from the repository's root, and exits with 1
// if a target is missed.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/support/harness.hpp"
#include "benchmarks/support/timed_run.hpp"
#include "controller/report/text/columns.hpp"

namespace railyard {
namespace {

using nlohmann::json;

fs::path scratch() { return scratch_folder("ports"); }

TimedRun run_scenario(const fs::path& scenario) {
  return time_railyard({"run", scenario, "--json", "-o", scratch() / scenario.stem()});
}

struct Cost {
  double ring_time = 0;
  Seconds wall{};
  Seconds cpu{};
};

/// The ring of qos-uncongested.toml. The workloads around it keep the lab's start and end out.
Cost cost_of_ring(const std::string& kind, const std::string& fabric) {
  write_file(scratch() / (kind + "-fabric.toml"), fabric);
  write_file(scratch() / (kind + ".toml"), "fabric = '" + kind + R"(-fabric.toml'
diagnose = false
workload = [
  { name = "before", collective = "all_reduce", size = "64KiB" },
  { name = "ring", collective = "all_reduce", size = "4MiB", iterations = 2, placement = "scattered" },
  { name = "after", collective = "all_reduce", size = "64KiB" },
])");
  const TimedRun timed = run_scenario(scratch() / (kind + ".toml"));
  const Elapsed ring = timed.at("running after") - timed.at("running ring");
  return {timed.document()["cases"][0]["workloads"][1]["time_s"], ring.wall, ring.cpu};
}

bool compare_speed() {
  std::string fabric = read_file("configs/scenarios/fabrics/qos-two-leaves.toml");
  fabric.erase(fabric.find("qos = "));
  const json profile = fs::absolute("configs/qos/lossless.toml").string();
  const Cost tc = cost_of_ring("tc", fabric);
  const Cost asic = cost_of_ring("asic", fabric + "qos = " + profile.dump());
  std::vector<Row> rows{{"ports", "ring, us", "wall time, s", "CPU time, s"}};
  for (const auto& [name, cost] : {std::pair{"tc", tc}, {"asic", asic}}) {
    rows.push_back({name, fmt::format("{:.2f}", cost.ring_time * 1e6),
                    fmt::format("{:.1f}", cost.wall.count()),
                    fmt::format("{:.1f}", cost.cpu.count())});
  }
  fmt::print("A ring that moves 48 MiB over four cables\n{}", align_columns(rows, "<>>>"));
  const double agreement = asic.ring_time / tc.ring_time;
  const bool agrees =
      judge("ring time, asic over tc", agreement, "within 3%", std::abs(agreement - 1) <= 0.03);
  fmt::print("CPU time, asic over tc: {:.3f}\n", asic.cpu / tc.cpu);
  return judge("wall time, asic over tc", asic.wall / tc.wall, "at most 3",
               asic.wall <= 3 * tc.wall) &&
         agrees;
}

/// What was measured in the second half of the incast.
struct Victimhood {
  bool passed = false;
  double pause_frames = 0;
  double fairness = 0;
  double victim_share = 0;  ///< The victim's rate, as a share of its rate when it runs alone.
};

Victimhood run_victim(const std::string& name) {
  const json result = run_scenario("configs/scenarios/qos-victim-" + name + ".toml").document();
  const json& victim = result["cases"][1]["workloads"][0];
  const json& incast = result["cases"][1]["workloads"][1];
  const json& half = incast.at("second_half");
  const double from = half.at("start_s");
  const double to = half.at("end_s");
  double start = 0;
  double iterations = 0;
  for (const double time : victim.at("iteration_times_s")) {
    iterations += std::max(0.0, std::min(start + time, to) - std::max(start, from)) / time;
    start += time;
  }
  const double alone = result["cases"][0]["workloads"][0]["time_s"];
  return {result["passed"], half.at("pause_frames"), half.at("fairness"),
          iterations * alone / (std::min(start, to) - from)};
}

bool compare_congestion_control() {
  const Victimhood pfc = run_victim("pfc");
  const Victimhood dcqcn = run_victim("dcqcn");
  std::vector<Row> rows{{"", "pause frames", "victim's rate", "Jain's index", "expectations"}};
  for (const auto& [name, seen] : {std::pair{"PFC", pfc}, {"PFC and DCQCN", dcqcn}}) {
    rows.push_back({name, fmt::format("{}", seen.pause_frames),
                    fmt::format("{:.1f}%", seen.victim_share * 100),
                    fmt::format("{:.3f}", seen.fairness), seen.passed ? "held" : "FAILED"});
  }
  fmt::print("The second half of an incast beside a victim\n{}", align_columns(rows, "<>>><"));
  const double fall = 1 - dcqcn.pause_frames / pfc.pause_frames;
  const double regained = (dcqcn.victim_share - pfc.victim_share) / (1 - pfc.victim_share);
  const std::array met{
      judge("fall in pause frames", fall, "at least 0.8", fall >= 0.8),
      judge("share of the victim's loss regained", regained, "above 0.5", regained > 0.5),
      judge("Jain's index", dcqcn.fairness, "at least 0.95", dcqcn.fairness >= 0.95), pfc.passed,
      dcqcn.passed};
  return std::ranges::count(met, false) == 0;
}

}  // namespace
}  // namespace railyard

int main(int argc, char** argv) {
  using namespace railyard;
  return exit_code_of([&] {
    return run_parts({{"speed", compare_speed}, {"dcqcn", compare_congestion_control}},
                     {argv + 1, argv + argc});
  });
}
