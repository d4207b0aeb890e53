#include "controller/experiment/bench_run.hpp"

#include <fmt/core.h>

#include "controller/experiment/lab_testbed.hpp"
#include "controller/experiment/memory.hpp"
#include "controller/experiment/port_counters.hpp"
#include "controller/experiment/trafficgen_arguments.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/input/files/scenario_tables.hpp"
#include "controller/lab/launch/lab_record.hpp"

namespace railyard {
namespace {

/// Returns the time that is saved in the file `memory`, if there is one. If the lab is `healthy`,
/// `time` is saved there first.
std::optional<Seconds> healthy_time(const fs::path& memory, Seconds time, bool healthy) {
  if (healthy) {
    write_file(memory, fmt::format("{}", time.count()));
  }
  const auto remembered = try_read_file(memory);
  return remembered ? std::optional(Seconds{std::stod(*remembered)}) : std::nullopt;
}

void compare_with_healthy(WorkloadResult& workload, const fs::path& memory, bool healthy) {
  if (auto& figures = workload.figures) {
    figures->baseline = healthy_time(memory, figures->time, healthy);
  }
  if (PredictedFigures& predicted = workload.predicted; predicted.time) {
    const auto usual = healthy_time(memory.string() + "-predicted", *predicted.time, healthy);
    predicted.slowdown = usual ? std::optional(*predicted.time / *usual) : std::nullopt;
  }
}

}  // namespace

Result run_bench(AgentLink& agent, const LabStatus& status,
                 const std::vector<std::vector<std::string>>& tenants, bool diagnose) {
  const LabInfo& info = status.info;
  Scenario scenario{.name = "bench",
                    .cases = {{.name = "bench", .together = tenants.size() > 1}},
                    .diagnose = diagnose};
  Names& names = scenario.cases.front().workloads;
  Bytes needed;
  for (const auto& words : tenants) {
    const Workload& workload = scenario.workloads.emplace_back(parse_workload(words, info.fabric));
    if (contains(names, workload.name)) {
      throw InputError("two workloads are named \"{}\": give one of them name=NAME", workload.name);
    }
    names.push_back(workload.name);
    needed += memory_for(info.fabric, workload);
  }
  if (tenants.size() > 1) {
    check_tenants({.place = {"\"+\""}}, scenario.workloads, {.fabric = &info.fabric});
  }
  if (!info.rdma) {
    throw InputError("lab \"{}\" was started with --no-rdma: bring it up again without that",
                     info.name);
  }
  if (needed > info.free_memory) {
    throw InputError(
        "this workload needs {} and the lab has {}: use a smaller size, or `up --memory`", needed,
        info.free_memory);
  }
  CasesInTurn cases(std::bind_front(ask_case, std::ref(agent)));
  LabTestbed testbed(cases, info, scenario, status.faults);
  return run_scenario(scenario, testbed, [](const Result&) {});
}

void complete_bench_result(Result& result, const LabStatus& status,
                           const std::vector<std::vector<std::string>>& tenants, bool hidden) {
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
      // The real far ends of cables, the paths and the queues would all give the fault away.
      workload.links = by_planned_cable(status.info.fabric, workload.links);
      workload.paths.clear();
      workload.queues.clear();
    }
    const auto& script = workload.asked.script;
    const std::string identity = join(tenants[i], " ") + (script ? program_text(*script, 1) : "");
    compare_with_healthy(
        workload, lab_folder(status.info.name) / fmt::format("healthy-{:x}", stable_hash(identity)),
        status.faults.empty() && !hidden && tenants.size() == 1);
  }
}

}  // namespace railyard
