// What drawings share. Their labels are monospaced, so that sizes are known without a browser.
#pragma once

#include <functional>
#include <vector>

#include "controller/report/html/markup.hpp"

namespace railyard::html {

/// Drawings are this wide, or half of it. On A4 their smallest labels are about 6 points.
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
/// Leaves out the middle, as names tend to differ at their ends.
std::string elide(const std::string& text, double width, double size = label_size);

struct LabelStyle {
  const char* anchor = "middle";
  const char* classes = "";
  double size = label_size;
  bool upright = false;  ///< Reads from bottom to top.
};

/// `at` is halfway up the letters.
Markup label(Point at, std::string_view text, const LabelStyle& style = {});
Markup rect(const Box& box, std::string_view classes, std::string_view tooltip = "");
Markup line(Point from, Point to, std::string_view classes);
/// For the data of a path that holds many of them.
Markup rect_path(const Box& box);
Markup path(const Markup& data, std::string_view classes);
/// `description` is for those who cannot see it.
Markup drawing(double width, double height, std::string_view description, const Markup& content);

/// A sample of 30 by 16 and what it means, for a legend.
Markup legend_entry(const Markup& sample, std::string_view meaning);

/// Shades run from 1 to this, darker and also larger. Shade 0 is for nothing at all.
inline constexpr int darkest_shade = 5;
int shade_of(double share);
/// "20–40%"
std::string shade_range(int shade);

/// From values to coordinates.
struct Scale {
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;
  bool logarithmic = false;

  double operator()(double value) const;
};

/// About `count` round steps from 0, of which the last is `most` or more.
std::vector<double> round_ticks(double most, int count);

using TickText = std::function<std::string(double)>;

/// Grid lines across `plot` with labels to their left.
Markup y_axis(const Box& plot, const Scale& scale, const std::vector<double>& ticks,
              const TickText& text);
/// Marks under `plot`, with those labels that have room, and a title. It is this high:
inline constexpr double x_axis_height = 44;
Markup x_axis(const Box& plot, const std::vector<std::pair<double, std::string>>& marks,
              const std::string& title);
Markup time_axis(const Box& plot, Seconds end, const std::string& title);

}  // namespace railyard::html
