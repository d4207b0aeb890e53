// To learn what a finding costs, Railyard asks the planner how long the jobs would take on a fabric
// that is as the finding says. A Hypothesis is that question. It is made from observations alone,
// so neither the asker nor the planner learns which faults were injected.
#pragma once

#include <functional>
#include <map>

#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/observation.hpp"

namespace railyard {

/// A question about one stage, which is a set of jobs that ran at the same time.
struct Hypothesis {
  std::size_t stage = 0;
  std::size_t job = 0;  ///< The index within the stage of the job whose time is wanted.
  bool alone = false;   ///< The stage's other jobs are taken not to run.
  /// The paths of each job's queue pairs. If a job has none, the planner chooses them.
  std::vector<std::vector<Path>> paths;
  std::vector<Symptom> symptoms;      ///< They are taken to last throughout.
  std::map<int, Seconds> late_ranks;  ///< How late each of these ranks starts, in fabric time.
};

/// Returns the time of one iteration on the real fabric, or nothing if it cannot be predicted.
using WhatIf = std::function<std::optional<Seconds>(const Hypothesis&)>;

}  // namespace railyard
