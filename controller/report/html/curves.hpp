// A figure against the values of a sweep's key, with its spread across seeds.
#pragma once

#include "controller/report/html/svg.hpp"

namespace railyard::html {

/// Each has a colour, a dash and a marker of its own.
inline constexpr std::size_t most_curves = 6;

struct CurvePoint {
  std::size_t value = 0;     ///< An index into the key's values.
  std::vector<double> runs;  ///< Those that gave the figure.
  bool failed = false;       ///< In any run, as is the next.
  bool untrusted = false;
};

struct Curve {
  std::string name;
  std::vector<CurvePoint> points;
};

struct CurveChart {
  std::string title;
  std::string key;
  /// Numbers, sizes, rates and times are placed by magnitude and joined by lines. Others are not.
  std::vector<std::string> values;
  std::vector<Curve> curves;
  TickText tick_text;
};

Markup curve_figure(const CurveChart& chart);

}  // namespace railyard::html
