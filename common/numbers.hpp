// The standard conversions accept "12abc" as 12, which would hide a typing mistake. Railyard's
// readers use this stricter one.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace railyard {

/// Returns the number, or nothing unless the whole word is a number that fits the type. For an
/// integer, a second argument may give the base, as in `to_number<int>("ff", 16)`.
template <typename Number, typename... Base>
std::optional<Number> to_number(std::string_view word, Base... base) {
  Number value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value, base...);
  return error == std::errc{} && end == word.end() ? std::optional(value) : std::nullopt;
}

}  // namespace railyard
