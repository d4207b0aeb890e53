// `plan collective --calibrate`: a user's nccl-tests output sets latency and efficiency.
#pragma once

#include "controller/analysis/predict/calibration.hpp"
#include "controller/cli/plan_hardware.hpp"

namespace railyard {

struct FittedLog {
  predict::Question run;  ///< With its largest size.
  std::size_t rows = 0;
  predict::Calibration fit;
};

/// Changes the hardware's figures. Where no rate is known, the rate is fitted, not the efficiency.
FittedLog fit_to_log(const PlanArguments& arguments, PlanHardware& hardware);

}  // namespace railyard
