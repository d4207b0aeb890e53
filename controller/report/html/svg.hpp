// The HTML report's charts are inline SVG, which is written here without a browser or a chart
// library. This header has the shapes, labels, scales and axes that they share. Labels use a
// monospaced font, so that their widths can be calculated. Lengths are in SVG pixels, y grows
// downwards, and `classes` names CSS classes of report.css.
#pragma once

#include <functional>
#include <vector>

#include "controller/report/html/markup.hpp"

namespace railyard::html {

/// A drawing is either `full_width` wide, to span the page, or `half_width`, so that two fit side
/// by side. `label_size` is the default font size. When the page is printed on A4, the smallest
/// labels are about 6 points.
inline constexpr double full_width = 900;
inline constexpr double half_width = 440;
inline constexpr double label_size = 11;

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  [[nodiscard]] double right() const { return x + width; }
  [[nodiscard]] double bottom() const { return y + height; }
  [[nodiscard]] Point centre() const { return {x + width / 2, y + height / 2}; }
  [[nodiscard]] bool overlaps(const Box& other) const;
};

double text_width(std::string_view text, double size = label_size);
/// Shortens the text to fit `width`. It replaces the middle with "…", because names tend to differ
/// at their ends.
std::string elide(const std::string& text, double width, double size = label_size);

struct LabelStyle {
  const char* anchor = "middle";  ///< The SVG text-anchor: "start", "middle" or "end".
  const char* classes = "";
  double size = label_size;
  bool upright = false;  ///< The text is vertical, and reads from bottom to top.
};

/// Draws the text, centred vertically on `at`.
Markup label(Point at, std::string_view text, const LabelStyle& style = {});
Markup rect(const Box& box, std::string_view classes, std::string_view tooltip = "");
Markup line(Point from, Point to, std::string_view classes);
/// Returns a rectangle as path data, so that one path() can hold many rectangles.
Markup rect_path(const Box& box);
Markup path(const Markup& data, std::string_view classes);
/// Wraps the content in an <svg> element. `description` is the text for screen readers.
Markup drawing(double width, double height, std::string_view description, const Markup& content);

/// Returns one entry of a legend: a `sample` drawn in 30 by 16 pixels, followed by its `meaning`.
Markup legend_entry(const Markup& sample, std::string_view meaning);

/// A share from 0 to 1 is shown as one of this many shades. A higher shade is darker, and also
/// thicker or larger, so that shades can be told apart without colour.
inline constexpr int darkest_shade = 5;
/// Returns the shade for a share, from 1 to `darkest_shade`, or 0 if the share is zero.
int shade_of(double share);
/// Returns the shares that a shade covers, such as "20–40%".
std::string shade_range(int shade);

/// Maps values from `low` to `high` onto coordinates from `from` to `to`.
struct Scale {
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;
  bool logarithmic = false;

  double operator()(double value) const;
};

/// Returns ticks for an axis, in about `count` round steps from 0. The last is at least `most`.
std::vector<double> round_ticks(double most, int count);

using TickText = std::function<std::string(double)>;

/// Draws a grid line across `plot` at each tick, with a label to its left.
Markup y_axis(const Box& plot, const Scale& scale, const std::vector<double>& ticks,
              const TickText& text);
/// The room that x_axis() and time_axis() need below the plot.
inline constexpr double x_axis_height = 44;
/// Draws an axis and its title below `plot`. Each of `marks` is an x coordinate and a label, from
/// left to right. A label that would overlap the previous one is left out.
Markup x_axis(const Box& plot, const std::vector<std::pair<double, std::string>>& marks,
              const std::string& title);
/// Draws an x axis that runs from time 0 to `end`.
Markup time_axis(const Box& plot, Seconds end, const std::string& title);

}  // namespace railyard::html
