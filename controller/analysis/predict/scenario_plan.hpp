// Predicts every case of a scenario, where a case is a run of the workloads under one set of
// faults. A time depends on which flows ECMP happens to hash to the same link. So each case can be
// predicted for several seeds, to show the spread.
#pragma once

#include "controller/analysis/predict/predictor.hpp"

namespace railyard::predict {

struct WorkloadPlan {
  const Workload* workload = nullptr;
  Prediction prediction;           ///< The prediction for the scenario's own seed.
  std::optional<double> slowdown;  ///< The predicted time divided by that without faults.
  /// The time in seconds for each seed. It is empty if any seed has no prediction.
  std::vector<double> times;
  std::vector<double> slowdowns;  ///< The slowdown for each seed.
};

struct CasePlan {
  const Case* trial = nullptr;
  std::vector<WorkloadPlan> workloads;
};

/// Predicts each case for `seeds` seeds. A slowdown compares a case with the baseline, which is the
/// case without faults, under the same seed.
std::vector<CasePlan> plan_scenario(const Fabric& fabric, const Scenario& scenario, int seeds);

}  // namespace railyard::predict
