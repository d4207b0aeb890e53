#include "controller/experiment/bench_run.hpp"

#include <fmt/core.h>

#include "controller/experiment/lab_testbed.hpp"
#include "controller/experiment/memory.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/input/files/scenario_tables.hpp"

namespace railyard {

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
      throw InputError(
          fmt::format("two workloads are named \"{}\": give one of them name=NAME", workload.name));
    }
    names.push_back(workload.name);
    needed += memory_for(info.fabric, workload);
  }
  if (tenants.size() > 1) {
    check_tenants({.place = {"\"+\""}}, scenario.workloads, {.fabric = &info.fabric});
  }
  if (!info.rdma) {
    throw InputError(fmt::format(
        "lab \"{}\" was started with --no-rdma: bring it up again without that", info.name));
  }
  if (needed > info.free_memory) {
    throw InputError(fmt::format(
        "this workload needs {} and the lab has {}: use a smaller size, or `up --memory`",
        to_string(needed), to_string(info.free_memory)));
  }
  CasesInTurn cases(std::bind_front(ask_case, std::ref(agent)));
  LabTestbed testbed(cases, info, scenario, status.faults);
  return run_scenario(scenario, testbed, [](const Result&) {});
}

}  // namespace railyard
