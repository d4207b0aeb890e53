// Predictions vary with the seed, and a fit's errors with the size. Reports sum up such a list of
// values by its least, its median and its greatest.
#pragma once

#include <algorithm>
#include <vector>

namespace railyard::predict {

struct Spread {
  double least = 0;
  double median = 0;
  double most = 0;
};

/// `values` must not be empty.
inline Spread spread_of(std::vector<double> values) {
  std::ranges::sort(values);
  const double median = (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
  return {values.front(), median, values.back()};
}

}  // namespace railyard::predict
