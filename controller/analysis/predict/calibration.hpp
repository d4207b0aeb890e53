// Fits the cost model's latency and efficiency to measured times.
#pragma once

#include <vector>

#include "controller/analysis/predict/cost_model.hpp"

namespace railyard::predict {

struct Sample {
  Bytes size;
  Seconds time{};
};

struct Calibration {
  Seconds latency{};  ///< Of one step.
  double efficiency = 1;
  /// False where the sizes are too alike to tell latency from bandwidth: the latency is then kept.
  bool latency_fitted = false;
  bool on_fabric = false;  ///< Otherwise the run stayed in one domain, and says nothing of it.
  // Of the fitted model against the samples, as shares of their times.
  double median_error = 0;
  double worst_error = 0;
};

/// Least squares of the relative errors, so that small and large sizes count alike. `run` is what
/// was measured, whatever its size. Throws InputError if the times do not grow with the size.
Calibration calibrate(Question run, const Interconnect& links, const std::vector<Sample>& samples);

}  // namespace railyard::predict
