// A sweep runs a scenario once for each value of a setting (its key), such as qps=1,4,16, and often
// repeats each run with several random seeds. This header draws the line charts of a sweep's HTML
// report: a measurement against the key's values, as a mean with error bars for its range across
// seeds.
#pragma once

#include "controller/report/html/svg.hpp"

namespace railyard::html {

/// A chart has at most this many curves, since each needs its own colour, dash pattern and marker.
inline constexpr std::size_t most_curves = 6;

struct CurvePoint {
  std::size_t value = 0;     ///< An index into CurveChart::values.
  std::vector<double> runs;  ///< The measurement from each run that produced one.
  bool failed = false;       ///< The workload failed in at least one run.
  bool untrusted = false;    ///< At least one run's measurement is in doubt.
};

struct Curve {
  std::string name;
  std::vector<CurvePoint> points;
};

struct CurveChart {
  std::string title;
  std::string key;  ///< The name of the setting on the x axis.
  /// The key's values. If they are all numbers, sizes, rates or times, they are placed by magnitude
  /// and their points are joined by lines. Otherwise they are spaced evenly, and not joined.
  std::vector<std::string> values;
  std::vector<Curve> curves;
  TickText tick_text;  ///< Formats the labels of the y axis.
};

Markup curve_figure(const CurveChart& chart);

}  // namespace railyard::html
