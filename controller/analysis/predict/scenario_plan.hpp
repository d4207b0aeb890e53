// A whole scenario, priced for several draws of ECMP paths.
#pragma once

#include "controller/analysis/predict/predictor.hpp"

namespace railyard::predict {

struct WorkloadPlan {
  const Workload* workload = nullptr;
  Prediction prediction;  ///< For the scenario's own seed, as is `slowdown`.
  std::optional<double> slowdown;
  /// For each seed, unless one of them cannot be priced.
  std::vector<double> times;
  std::vector<double> slowdowns;
};

struct CasePlan {
  const Case* trial = nullptr;
  std::vector<WorkloadPlan> workloads;
};

/// A slowdown is over the baseline with the same seed.
std::vector<CasePlan> plan_scenario(const Fabric& fabric, const Scenario& scenario, int seeds);

}  // namespace railyard::predict
