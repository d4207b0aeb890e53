#include "controller/report/html/curves.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/numbers.hpp"
#include "controller/report/html/page.hpp"

namespace railyard::html {
namespace {

/// Points at which a run failed are marked in a row above the plot.
constexpr double failed_row_height = 20;

double plain_number(std::string_view text) {
  const double number = to_number<double>(text).value_or(NAN);
  if (!std::isfinite(number)) {
    throw InputError("not a number");
  }
  return number;
}

/// Parses the values as numbers, sizes, rates or times. Returns an empty list unless all are of one
/// kind.
std::vector<double> magnitudes(const std::vector<std::string>& values) {
  using Reader = double (*)(std::string_view);
  constexpr std::array<Reader, 4> readers{
      plain_number,
      [](std::string_view text) { return static_cast<double>(parse_bytes(text).count); },
      [](std::string_view text) { return parse_rate(text).bits_per_second; },
      [](std::string_view text) { return parse_time(text).count(); }};
  std::vector<double> found(values.size());
  for (const Reader reader : readers) {
    try {
      std::ranges::transform(values, found.begin(), reader);
      return found;
    } catch (const InputError&) {
      continue;
    }
  }
  return {};
}

/// The x axis, with the coordinate of each of the key's values in `places`.
struct ValueAxis {
  std::vector<double> places;
  bool continuous = false;
  bool logarithmic = false;

  ValueAxis(const std::vector<std::string>& values, const Box& plot) : places(magnitudes(values)) {
    continuous = !places.empty();
    if (!continuous) {
      places.resize(values.size());
      std::iota(places.begin(), places.end(), 0);
    }
    std::vector<double> sorted = places;
    std::ranges::sort(sorted);
    // Values that grow by a factor crowd at the low end of a linear scale.
    logarithmic = sorted.size() > 2 && sorted.front() > 0 &&
                  sorted[(sorted.size() - 1) / 2] < std::lerp(sorted.front(), sorted.back(), 0.26);
    const double margin =
        continuous ? 30 : std::max(30.0, plot.width / static_cast<double>(values.size()) / 2);
    const Scale scale{sorted.front(), sorted.back(), plot.x + margin, plot.right() - margin,
                      logarithmic};
    std::ranges::transform(places, places.begin(), scale);
  }
};

Markup curve_marker(Point at, std::size_t curve, bool hollow) {
  constexpr std::array<const char*, most_curves> shapes{
      "m0-4.5a4.5 4.5 0 1 0 .1 0z", "m-4-4h8v8h-8z",
      "m0-5.5l5.5 9.5h-11z",        "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
      "m0 5.5l5.5-9.5h-11z",        "m-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z"};
  return path(markup("M{} {}{}", at.x, at.y, shapes.at(curve)),
              hollow ? "marker hollow" : "marker");
}

Markup in_style_of(std::size_t curve, const Markup& content) {
  return markup(R"(<g class="curve{}">{}</g>)", curve, content);
}

Markup draw_curve(const CurveChart& chart, std::size_t index, const ValueAxis& axis,
                  const Scale& y) {
  // Each curve is shifted a little sideways, so that its whiskers do not hide another's.
  const double shift =
      (static_cast<double>(index) - static_cast<double>(chart.curves.size() - 1) / 2) *
      (axis.continuous ? 5 : 9);
  std::vector<CurvePoint> points = chart.curves[index].points;
  std::ranges::sort(points, {}, [&](const CurvePoint& point) { return axis.places[point.value]; });
  Markup stroke;
  Markup marks;
  bool joined = false;
  for (const CurvePoint& point : points) {
    const double x = axis.places[point.value] + shift;
    marks +=
        point.failed ? curve_marker({x, y.to - failed_row_height}, index, point.untrusted) : "";
    if (!point.runs.empty()) {
      const double mean = std::reduce(point.runs.begin(), point.runs.end()) /
                          static_cast<double>(point.runs.size());
      const auto [least, most] = std::ranges::minmax(point.runs);
      stroke += markup("{}{} {}", joined ? "L" : "M", x, y(mean));
      if (most > least) {
        marks += path(markup("M{} {}h8m-4 0V{}m-4 0h8", x - 4, y(least), y(most)), "whisker");
      }
      marks += curve_marker({x, y(mean)}, index, point.untrusted);
    }
    joined = axis.continuous && !point.runs.empty();
  }
  return in_style_of(index, path(stroke, "stroke") += marks);
}

}  // namespace

Markup curve_figure(const CurveChart& chart) {
  double most = 0;
  CurvePoint any;
  bool spread = false;
  for (const Curve& curve : chart.curves) {
    for (const CurvePoint& point : curve.points) {
      most = std::max(most, point.runs.empty() ? 0 : std::ranges::max(point.runs));
      any.failed = any.failed || point.failed;
      any.untrusted = any.untrusted || point.untrusted;
      spread = spread || point.runs.size() > 1;
    }
  }
  const Box plot{64, any.failed ? 10 + failed_row_height : 10, half_width - 74, 190};
  const auto ticks = round_ticks(most, 5);
  const Scale y{0, ticks.back(), plot.bottom(), plot.y};
  const ValueAxis axis(chart.values, plot);
  const double room = std::max(76.0, plot.width / static_cast<double>(chart.values.size()) - 8);
  std::vector<std::pair<double, std::string>> marks;
  marks.reserve(chart.values.size());
  for (std::size_t i = 0; i < chart.values.size(); ++i) {
    marks.emplace_back(axis.places[i], elide(chart.values[i], axis.continuous ? 76 : room));
  }
  std::ranges::sort(marks);

  Markup content = y_axis(plot, y, ticks, chart.tick_text);
  content += x_axis(plot, marks, chart.key + (axis.logarithmic ? " (logarithmic)" : ""));
  if (any.failed) {
    content += rect({plot.x, 1, plot.width, 18}, "panel");
    content += label({plot.x - 6, 10}, "failed", {.anchor = "end", .classes = "strong"});
  }
  Markup legend;
  for (std::size_t i = 0; i < chart.curves.size(); ++i) {
    content += draw_curve(chart, i, axis, y);
    legend += legend_entry(
        in_style_of(i, line({0, 8}, {30, 8}, "stroke") += curve_marker({15, 8}, i, false)),
        chart.curves[i].name);
  }

  legend += any.untrusted ? legend_entry(curve_marker({22, 8}, 0, true), "hollow: untrusted") : "";
  return figure(chart.title,
                drawing(half_width, plot.bottom() + x_axis_height, chart.title, content), legend,
                spread ? "Means across seeds, with whiskers from the least to the most." : "");
}

}  // namespace railyard::html
