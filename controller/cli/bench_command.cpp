#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/experiment/bench_run.hpp"
#include "controller/experiment/trafficgen_arguments.hpp"
#include "controller/lab/launch/lab_record.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/lessons/port_counters.hpp"
#include "controller/lessons/sitting.hpp"
#include "controller/report/text/json.hpp"
#include "controller/report/text/table.hpp"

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

std::optional<Seconds> healthy_time(const fs::path& memory, Seconds time, bool healthy) {
  if (healthy) {
    write_file(memory, fmt::format("{}", time.count()));
  }
  const auto remembered = try_read_file(memory);
  return remembered ? std::optional(Seconds{std::stod(*remembered)}) : std::nullopt;
}

/// Slowdowns are against the last run of the same workload alone, while the lab had no fault.
void compare_with_healthy(WorkloadResult& workload, const fs::path& memory, bool healthy) {
  if (auto& figures = workload.figures) {
    figures->baseline = healthy_time(memory, figures->time, healthy);
  }
  if (PredictedFigures& predicted = workload.predicted; predicted.time) {
    const auto usual = healthy_time(memory.string() + "-predicted", *predicted.time, healthy);
    predicted.slowdown = usual ? std::optional(*predicted.time / *usual) : std::nullopt;
  }
}

/// The words of each workload. A "+" parts those that run at the same time.
std::vector<std::vector<std::string>> tenants_in(const std::vector<std::string>& words) {
  std::vector<std::vector<std::string>> tenants(1);
  for (const std::string& word : words) {
    if (word == "+") {
      tenants.emplace_back();
    } else {
      tenants.back().push_back(word);
    }
  }
  for (auto& own : tenants) {
    if (own.empty() && tenants.size() > 1) {
      throw InputError("\"+\" joins two workloads: give one on each side of it");
    }
    own = with_defaults(own);
  }
  return tenants;
}

int bench(const BenchArguments& options) {
  StandingLab lab(options.lab);
  if (options.diagnose) {
    refuse_while_hidden(lab.name(), "--diagnose would name it");
  }
  const bool hidden = hides_fault(lab.name());
  const LabStatus status = visible_status(lab);
  const auto tenants = tenants_in(options.words);
  Result result = run_bench(lab, status, tenants, options.diagnose);

  CaseResult& outcome = result.cases.front();
  for (const Fault& fault : status.faults) {
    outcome.faults.push_back({fault, true});
  }
  if (hidden) {
    outcome.links = by_planned_cable(status.info.fabric, outcome.links);
  }
  for (std::size_t i = 0; i < tenants.size(); ++i) {
    WorkloadResult& workload = outcome.workloads.at(i);
    if (hidden) {
      workload.predicted = {.reason = "the lab hides a fault"};
    }
    const auto& script = workload.asked.script;
    const std::string identity = join(tenants[i], " ") + (script ? program_text(*script, 1) : "");
    compare_with_healthy(
        workload, lab_folder(lab.name()) / fmt::format("healthy-{:x}", stable_hash(identity)),
        status.faults.empty() && !hidden && tenants.size() == 1);
  }
  print(options.json ? result_json(result) : result_table(result));
  return static_cast<int>(verdict(result));
}

}  // namespace

void add_bench_command(CommandLine& line) {
  auto [command, options] =
      line.add("bench", "Run one workload in a lab that is up",
               {"railyard bench", "railyard bench all_to_all size=1MiB qps=4",
                "railyard bench all_reduce hosts=h1,h5 algorithm=tree",
                "railyard bench incast hosts=h5,h1,h2 + broadcast hosts=h3,h6",
                "railyard bench job=configs/jobs/dense.toml"},
               bench);
  command.option("workload", options.words, "[COLLECTIVE] KEY=VALUE",
                 "A scenario's workload keys (default all_reduce size=4MiB); + adds a tenant");
  command.flag("--diagnose", options.diagnose, "Probe the lab afterwards, and say what is wrong");
  add_lab_option(command, options.lab);
  add_json_flag(command, options.json);
}

}  // namespace railyard
