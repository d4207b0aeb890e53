// Some results are true of the lab, and would be different on hardware. A user who did not know
// that would draw the wrong conclusion, so the result says when the lab is the cause. This is no
// part of the diagnosis: it knows the faults, and also runs with `diagnose = false`.
#pragma once

#include <string>
#include <vector>

#include "controller/model/result/result.hpp"

namespace railyard {

/// Adds the case's caveats to `warnings`, each kind at most once for a workload, and returns those
/// that are new. If Soft-RoCE is why a workload failed, its error says so too. `faults` are all
/// that were in force.
std::vector<std::string> add_lab_caveats(const Fabric& fabric, const std::vector<Fault>& faults,
                                         CaseResult& outcome, std::vector<std::string>& warnings);

}  // namespace railyard
