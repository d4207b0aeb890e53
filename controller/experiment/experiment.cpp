#include "controller/experiment/experiment.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "controller/experiment/expectations.hpp"

namespace railyard {
namespace {

void add_slowdowns(CaseResult& outcome, const CaseResult& baseline) {
  for (WorkloadResult& workload : outcome.workloads) {
    for (const WorkloadResult& healthy : baseline.workloads) {
      if (healthy.name == workload.name && healthy.figures && workload.figures) {
        workload.figures->slowdown = workload.figures->time / healthy.figures->time;
      }
    }
  }
}

/// "rxe", or "rxe+tcp" if the workloads differ.
std::string transports_of(const CaseResult& baseline) {
  std::vector<std::string> names;
  for (const WorkloadResult& workload : baseline.workloads) {
    if (workload.transport != "shm" &&
        std::find(names.begin(), names.end(), workload.transport) == names.end()) {
      names.push_back(workload.transport);
    }
  }
  return names.empty() ? "shm" : join(names, "+");
}

}  // namespace

const Workload& workload_named(const Scenario& scenario, const std::string& name) {
  return *std::find_if(scenario.workloads.begin(), scenario.workloads.end(),
                       [&](const Workload& workload) { return workload.name == name; });
}

Result run_scenario(const Scenario& scenario, Testbed& testbed,
                    const std::function<void(const Result&)>& on_case) {
  Result result = testbed.blank_result();
  result.scenario = scenario.name;
  result.seed = scenario.seed;
  for (const Case& trial : scenario.cases) {
    CaseResult& outcome = result.cases.emplace_back(testbed.measure(trial));
    add_slowdowns(outcome, result.cases.front());
    outcome.failed_expectations = failed_expectations(trial.expectations, outcome.workloads);
    result.environment.transport = transports_of(result.cases.front());
    result.complete = result.cases.size() == scenario.cases.size();
    on_case(result);
  }
  return result;
}

}  // namespace railyard
