// HTML and SVG in which text stays text: whatever is not a pattern in the source is escaped.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "common/units.hpp"

namespace railyard::html {

class Markup {
 public:
  Markup() = default;
  /// Safe between tags, and in a quoted attribute.
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}
  /// A count, or a coordinate to one decimal.
  explicit Markup(double number);
  /// Only for what the program itself holds.
  static Markup verbatim(std::string source);

  Markup& operator+=(const Markup& more);
  [[nodiscard]] bool empty() const { return source_.empty(); }
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  std::string source_;
};

template <typename>
using Escaped = const std::string&;

/// markup("<b>{}</b>", name)
template <typename... Parts>
Markup markup(fmt::format_string<Escaped<Parts>...> pattern, const Parts&... parts) {
  return Markup::verbatim(fmt::format(pattern, Markup(parts).source()...));
}

/// "25%"
std::string percent(double share, int decimals = 0);
/// "3.98×"
std::string times(double factor);
/// "74.86 µs"
std::string time_text(Seconds time);

}  // namespace railyard::html
