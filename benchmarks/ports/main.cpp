// asic ports beside tc ports, and the QoS scenarios that are too long for the tests. It runs from
// the repository's root, and exits with 1 if a target is missed.
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/report/columns.hpp"
#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard {
namespace {

using nlohmann::json;

constexpr Seconds patience{7200};

fs::path scratch() { return own_program().parent_path().parent_path() / "bench-ports"; }

/// Hands over each line of progress as it comes, with the process that wrote it.
json run_scenario(const fs::path& scenario,
                  const std::function<void(const std::string&, pid_t)>& on_progress = {}) {
  fmt::print(stderr, "running {}\n", scenario.string());
  const Fd output = make_memory_file();
  Pipe progress = make_pipe();
  Process railyard(
      {{sibling_program("railyard"), "run", scenario, "--json", "-o", scratch() / scenario.stem()}},
      {.out = output.get(), .err = progress.write.get()});
  progress.write.close();
  std::string messages;
  for (std::string more; !(more = read_some(progress.read.get()).value_or("")).empty();) {
    messages += more;
    if (on_progress) {
      on_progress(more, railyard.pid());
    }
  }
  if (const auto status = railyard.wait(patience); status != 0 && status != 1) {
    throw MachineError(last_lines(messages, 12));
  }
  return json::parse(read_memory_file(output));
}

bool judge(std::string_view what, double figure, std::string_view target, bool met) {
  fmt::print("{}: {:.3f} (target: {}) {}\n", what, figure, target, met ? "met" : "MISSED");
  return met;
}

/// Of the process's children, which is to say its QEMU.
Seconds cpu_below(pid_t parent) {
  Seconds total{};
  for (const auto& process : fs::directory_iterator("/proc")) {
    const std::string stat = try_read_file(process.path() / "stat").value_or("");
    const auto fields = split(stat.substr(stat.rfind(')') + 1), ' ');
    if (fields.size() > 12 && fields[1] == std::to_string(parent)) {
      total += Seconds{(std::stod(fields[11]) + std::stod(fields[12])) /
                       static_cast<double>(sysconf(_SC_CLK_TCK))};
    }
  }
  return total;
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
  Cost cost;
  const auto clock_in = [&](const std::string& line, pid_t railyard) {
    for (const auto& [mark, sign] : {std::pair{"running ring", -1}, {"running after", 1}}) {
      if (line.find(mark) != std::string::npos) {
        cost.wall += sign * std::chrono::steady_clock::now().time_since_epoch();
        cost.cpu += sign * cpu_below(railyard);
      }
    }
  };
  const json result = run_scenario(scratch() / (kind + ".toml"), clock_in);
  cost.ring_time = result["cases"][0]["workloads"][1]["time_s"];
  return cost;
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

/// In the second half of the incast.
struct Victimhood {
  bool passed = false;
  double pause_frames = 0;
  double fairness = 0;
  double victim_share = 0;  ///< Of the rate that it has alone.
};

Victimhood run_victim(const std::string& name) {
  const json result = run_scenario("configs/scenarios/qos-victim-" + name + ".toml");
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

int run_benchmark(const std::vector<std::string>& parts) {
  const std::vector<std::string> all{"speed", "dcqcn"};
  for (const std::string& part : parts) {
    if (std::ranges::count(all, part) == 0) {
      throw InputError(fmt::format("there is no part \"{}\": {}", part, suggest(part, all)));
    }
  }
  bool met = true;
  for (const std::string& part : parts.empty() ? all : parts) {
    met = (part == "speed" ? compare_speed() : compare_congestion_control()) && met;
  }
  return met ? 0 : 1;
}

}  // namespace
}  // namespace railyard

int main(int argc, char** argv) {
  try {
    return railyard::run_benchmark({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    const auto* ours = dynamic_cast<const railyard::Error*>(&error);
    return static_cast<int>(ours != nullptr ? ours->code() : railyard::ExitCode::machine);
  }
}
