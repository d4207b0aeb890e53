// A predicted time varies with the random seed that picks the ECMP paths, and the error of a fitted
// model varies with the message size. Reports sum up a list of such values by its least, its median
// and its greatest.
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
