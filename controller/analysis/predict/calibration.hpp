// The cost model (cost_model.hpp) needs a latency and an efficiency for each kind of link, and a
// data sheet gives neither. This file finds the two values with which the model best matches times
// that were measured on a real cluster, such as those of nccl-tests.
#pragma once

#include <vector>

#include "controller/analysis/predict/cost_model.hpp"

namespace railyard::predict {

/// The measured time of one collective at one size.
struct Sample {
  Bytes size;
  Seconds time{};
};

struct Calibration {
  Seconds latency{};      ///< The latency of one step, from a rank to the next.
  double efficiency = 1;  ///< The share of a link's rate that the collective reaches.
  /// This is false if the sizes are too alike to tell latency from bandwidth. Only the efficiency
  /// is then fitted, using the latency that the caller gave for the links, and `latency` is zero.
  bool latency_fitted = false;
  /// This is false if the run stayed inside one scale-up domain (GPUs joined by NVLink or the
  /// like), and so says nothing about the network between the domains.
  bool on_fabric = false;
  // The fitted model's errors over the samples, as shares of the measured times: 0.05 is 5%.
  double median_error = 0;
  double worst_error = 0;
};

/// Fits by least squares of the relative errors, so that small and large sizes count alike. `run`
/// names the collective and the ranks that were measured, and its size is ignored. Throws
/// InputError if the times do not grow with the size.
Calibration calibrate(Question run, const Interconnect& links, const std::vector<Sample>& samples);

}  // namespace railyard::predict
