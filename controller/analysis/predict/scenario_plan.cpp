#include "controller/analysis/predict/scenario_plan.hpp"

#include <algorithm>

namespace railyard::predict {
namespace {

std::vector<WorkloadPlan> plan_stage(Predictor& predictor, Trial trial, std::uint64_t seeds) {
  std::vector<WorkloadPlan> plans(trial.workloads.size());
  for (; trial.draw < seeds; ++trial.draw) {
    const std::vector<Prediction> predictions = predictor.predict(trial);
    for (std::size_t index = 0; index < plans.size(); ++index) {
      if (trial.draw == 0) {
        plans[index] = {trial.workloads[index], predictions[index]};
      }
      if (predictions[index].time) {
        plans[index].times.push_back(predictions[index].time->count());
      } else {
        plans[index].times.clear();
      }
    }
    if (plans.front().times.empty()) {
      break;
    }
  }
  return plans;
}

void add_slowdowns(WorkloadPlan& plan, const CasePlan& baseline) {
  const std::string name = plan.workload->reference.value_or(plan.workload->name);
  const WorkloadPlan& healthy = *std::ranges::find(
      baseline.workloads, name, [](const WorkloadPlan& other) { return other.workload->name; });
  plan.slowdown = slowdown_over(healthy.prediction, plan.prediction);
  std::ranges::transform(plan.times, healthy.times, std::back_inserter(plan.slowdowns),
                         std::divides{});
}

}  // namespace

std::vector<CasePlan> plan_scenario(const Fabric& fabric, const Scenario& scenario, int seeds) {
  Predictor predictor(fabric);
  std::vector<CasePlan> cases;
  for (const Case& trial : scenario.cases) {
    CasePlan& plan = cases.emplace_back(CasePlan{&trial});
    for (const auto& stage : stages_of(scenario, trial)) {
      std::ranges::move(plan_stage(predictor, {stage, trial.faults}, seeds),
                        std::back_inserter(plan.workloads));
    }
    for (WorkloadPlan& workload : plan.workloads) {
      add_slowdowns(workload, cases.front());
    }
  }
  return cases;
}

}  // namespace railyard::predict
