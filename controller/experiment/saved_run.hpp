// A run can take an hour, and can be killed at any moment. So it saves its result files before the
// lab starts and again after each case, and they always say how far it got.
#pragma once

#include "controller/analysis/compare/baseline.hpp"
#include "controller/experiment/hardware_testbed.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/lab/launch/site.hpp"

namespace railyard {

/// The result before any case has run. `site` is absent for a run on hardware.
Result result_before_cases(const LoadedScenario& loaded, const std::optional<SiteOptions>& site);

struct RunRequest {
  std::variant<SiteOptions, HardwareOptions> place;
  std::string output;  ///< The folder for the result files, or empty for the default one.
  std::optional<Baseline> baseline;
};

/// Runs every case, starting from `result`, which is that of result_before_cases().
Result run_and_save(const LoadedScenario& loaded, Result result, const RunRequest& request);

}  // namespace railyard
