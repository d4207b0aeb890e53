// Users choose a collective, a data type and so on by typing its name. These templates turn such
// names into the values of an enumeration, given the list of its names.
#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace railyard::traffic {

/// The names of an enumeration's values, in the order of those values.
using Names = std::vector<std::string>;

/// Returns the value with this name, or throws InputError with a suggested spelling. `what` is the
/// noun for the message, such as "algorithm".
template <typename Enum>
Enum parse_name(std::string_view name, const Names& names, std::string_view what) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError("unknown {} \"{}\": {}", what, name, suggest(name, names));
  }
  return static_cast<Enum>(found - names.begin());
}

/// Returns all the values of the enumeration.
template <typename Enum>
std::vector<Enum> every(const Names& names) {
  std::vector<Enum> values(names.size());
  std::ranges::generate(values, [next = 0]() mutable { return static_cast<Enum>(next++); });
  return values;
}

}  // namespace railyard::traffic
