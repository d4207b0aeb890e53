// This is the work of `railyard run`: it measures a scenario's cases (runs of its workloads, each
// under one set of faults) in an emulated network (a lab) or on real machines, and saves the
// result. A run can take an hour, and can be killed at any moment. So it saves its result files
// before the lab starts and again after each case, and they always say how far it got.
#pragma once

#include "controller/analysis/compare/baseline.hpp"
#include "controller/experiment/hardware_testbed.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/lab/launch/site.hpp"

namespace railyard {

/// Returns a result that describes the run, and has no cases yet. `site` says where and how the lab
/// will run, and is absent for a run on hardware.
Result result_before_cases(const LoadedScenario& loaded, const std::optional<SiteOptions>& site);

struct RunRequest {
  std::variant<SiteOptions, HardwareOptions> place;  ///< A lab to start, or real machines.
  std::string output;  ///< The folder for the result files, or empty for the default one.
  std::optional<Baseline> baseline;  ///< An earlier result to compare with, from --baseline.
};

/// Runs every case, and returns the final result. `result` comes from result_before_cases(), and is
/// what the files hold until the first case ends. If the lab does not start through a fault of its
/// fabric, the result has an `error` and `findings`, and no case.
Result run_and_save(const LoadedScenario& loaded, Result result, const RunRequest& request);

}  // namespace railyard
