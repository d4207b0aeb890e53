#include "controller/analysis/predict/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "controller/analysis/predict/spread.hpp"

namespace railyard::predict {
namespace {

/// Latency is fitted only if the largest size is at least this many times the smallest.
constexpr std::uint64_t least_range = 4;

Interconnect calibrated(Interconnect links, const Calibration& calibration) {
  for (Level* level : {&links.scale_up, &links.fabric}) {
    if (level == &links.scale_up || calibration.on_fabric) {
      level->efficiency = calibration.efficiency;
      level->latency = calibration.latency_fitted ? calibration.latency : level->latency;
    }
  }
  return links;
}

}  // namespace

Calibration calibrate(Question run, const Interconnect& links, const std::vector<Sample>& samples) {
  const auto [smallest, largest] = std::ranges::minmax(samples, {}, &Sample::size);
  Calibration fit{.latency = Seconds{1},
                  .latency_fitted = largest.size.count >= least_range * smallest.size.count,
                  .on_fabric = run.ranks > links.domain};
  // The model's time is linear in the latency and in 1 / efficiency. Pricing a sample with both set
  // to 1, and dividing by its measured time, gives the coefficients x and y. A perfect fit would
  // make x * latency + y / efficiency equal 1 for every sample. The sums below are those of the
  // normal equations for that.
  double xx = 0;
  double xy = 0;
  double yy = 0;
  double x_sum = 0;
  double y_sum = 0;
  for (const Sample& sample : samples) {
    run.size = sample.size;
    const Cost unit = cost_of(run, calibrated(links, fit));
    const double x = unit.latency / sample.time;
    const double y = unit.transfer / sample.time;
    xx += x * x;
    xy += x * y;
    yy += y * y;
    x_sum += x;
    y_sum += y;
  }
  const double latency =
      fit.latency_fitted ? std::max(0.0, (x_sum * yy - y_sum * xy) / (xx * yy - xy * xy)) : 1;
  fit.latency = Seconds{fit.latency_fitted ? latency : 0};
  fit.efficiency = yy / (y_sum - latency * xy);
  if (!std::isfinite(fit.efficiency) || fit.efficiency <= 0) {
    throw InputError(
        "the times do not grow with the size, so they show no bandwidth; measure up to a larger "
        "size, such as -b 8 -e 1G -f 2");
  }
  std::vector<double> errors;
  for (const Sample& sample : samples) {
    run.size = sample.size;
    errors.push_back(std::abs(cost_of(run, calibrated(links, fit)).time() / sample.time - 1));
  }
  const Spread spread = spread_of(errors);
  fit.median_error = spread.median;
  fit.worst_error = spread.most;
  return fit;
}

}  // namespace railyard::predict
