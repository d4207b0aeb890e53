// A diagnosis lists everything that is wrong with a fabric, but not all of that matters to a job: a
// slow cable may lead to a host that is idle. This ties each finding to the jobs whose traffic it
// touches, prices it, and tests whether the findings account for what happened to those jobs. Like
// the diagnosis, it sees only observations, and never the faults that were injected.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"
#include "controller/model/observation/hypothesis.hpp"

namespace railyard {

struct Explanation {
  /// A sentence on the job that fared worst. It has the word "because" only if the causes that it
  /// names account for that job's slowdown or failure.
  std::string sentence;
  /// The share of that job's extra time that is accounted for. It is absent if no job was slowed.
  std::optional<double> explained;
};

/// Sets each finding's `affects`, `slowdown` and `is_cause`, and sorts the findings so that the
/// most costly comes first.
Explanation explain_findings(const Evidence& evidence, std::vector<Finding>& findings,
                             const WhatIf& what_if);

}  // namespace railyard
