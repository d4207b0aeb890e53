#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/experiment/lab_testbed.hpp"
#include "controller/experiment/limits.hpp"
#include "controller/experiment/trafficgen_arguments.hpp"
#include "controller/formats/scenario_file.hpp"
#include "controller/report/json.hpp"
#include "controller/report/table.hpp"
#include "controller/site/lab_record.hpp"
#include "controller/site/standing_lab.hpp"

namespace railyard {
namespace {

struct BenchArguments {
  std::vector<std::string> words;
  std::string lab;
  bool diagnose = false;
  bool json = false;
};

/// Sorted, so that the same workload has the same words however it was typed.
std::vector<std::string> with_defaults(std::vector<std::string> words) {
  if (!words.empty() && words.front().find('=') == std::string::npos) {
    words.front().insert(0, "collective=");
  }
  const auto has = [&](const char* key) {
    return std::any_of(words.begin(), words.end(),
                       [&](const std::string& word) { return lower(word).starts_with(key); });
  };
  const bool scripted = has("job=") || has("replay=");
  if (!scripted && !has("collective=")) {
    words.emplace_back("collective=all_reduce");
  }
  if (!scripted && !has("size=")) {
    words.emplace_back("size=4MiB");
  }
  std::sort(words.begin(), words.end());
  return words;
}

/// The slowdown is against the last run of the same workload while the lab had no fault.
void compare_with_healthy(Figures& figures, const fs::path& memory, bool healthy) {
  if (healthy) {
    write_file(memory, fmt::format("{}", figures.time.count()));
  }
  const auto remembered = try_read_file(memory);
  figures.baseline = remembered ? std::optional(Seconds{std::stod(*remembered)}) : std::nullopt;
}

int bench(const BenchArguments& options) {
  StandingLab lab(options.lab);
  const auto status = ask<LabStatus>(lab, StatusRequest{});
  const LabInfo& info = status.info;
  const auto words = with_defaults(options.words);
  const Workload workload = parse_workload(words, info.fabric);
  if (!info.rdma) {
    throw InputError(fmt::format(
        "lab \"{}\" was started with --no-rdma: bring it up again without that", info.name));
  }
  if (const Bytes needed = memory_for(info.fabric, workload); needed > info.free_memory) {
    throw InputError(fmt::format(
        "this workload needs {} and the lab has {}: use a smaller size, or `up --memory`",
        to_string(needed), to_string(info.free_memory)));
  }
  const Scenario scenario{.name = "bench",
                          .workloads = {workload},
                          .cases = {{.name = "bench", .workloads = {workload.name}}},
                          .diagnose = options.diagnose};
  LabTestbed testbed(lab, info, scenario, status.faults);
  Result result = run_scenario(scenario, testbed, [](const Result&) {});

  CaseResult& outcome = result.cases.front();
  for (const Fault& fault : status.faults) {
    outcome.faults.push_back({fault, true});
  }
  if (auto& figures = outcome.workloads.front().figures) {
    const std::string identity =
        join(words, " ") + (workload.script ? program_text(*workload.script, 1) : "");
    compare_with_healthy(
        *figures, lab_folder(lab.name()) / fmt::format("healthy-{:x}", stable_hash(identity)),
        status.faults.empty());
  }
  print(options.json ? result_json(result) : result_table(result));
  return static_cast<int>(verdict(result));
}

}  // namespace

void add_bench_command(CommandLine& line) {
  auto [command, options] = line.add("bench", "Run one workload in a lab that is up",
                                     {"railyard bench", "railyard bench all_to_all size=1MiB qps=4",
                                      "railyard bench all_reduce hosts=h1,h5 algorithm=tree",
                                      "railyard bench job=configs/jobs/dense.toml"},
                                     bench);
  command.option("workload", options.words, "[COLLECTIVE] KEY=VALUE",
                 "A scenario's workload keys (default all_reduce size=4MiB)");
  command.flag("--diagnose", options.diagnose, "Probe the lab afterwards, and say what is wrong");
  add_lab_option(command, options.lab);
  add_json_flag(command, options.json);
}

}  // namespace railyard
