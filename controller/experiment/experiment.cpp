#include "controller/experiment/experiment.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "controller/experiment/expectations.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

void add_slowdowns(CaseResult& outcome, const CaseResult& baseline) {
  for (WorkloadResult& workload : outcome.workloads) {
    for (const WorkloadResult& healthy : baseline.workloads) {
      if (healthy.asked.name == workload.asked.reference.value_or(workload.asked.name) &&
          healthy.figures && workload.figures) {
        workload.figures->baseline = healthy.figures->time;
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

Result run_scenario(const Scenario& scenario, Testbed& testbed,
                    const std::function<void(const Result&)>& on_case) {
  Result result = testbed.blank_result();
  result.scenario = scenario.name;
  result.seed = scenario.seed;
  for (const Workload& workload : scenario.workloads) {
    for (const auto& warning : workload.warnings) {
      show_warning(result.warnings.emplace_back("workload \"" + workload.name + "\": " + warning));
    }
  }
  for (const Case& trial : scenario.cases) {
    CaseResult& outcome = result.cases.emplace_back(testbed.measure(trial));
    add_slowdowns(outcome, result.cases.front());
    outcome.failed_expectations = failed_expectations(trial.expectations, outcome.workloads);
    std::ranges::move(failed_diagnosis(trial.expectations, outcome),
                      std::back_inserter(outcome.failed_expectations));
    result.environment.transport = transports_of(result.cases.front());
    result.complete = result.cases.size() == scenario.cases.size();
    on_case(result);
  }
  return result;
}

}  // namespace railyard
