// Most JSON reports turn a vector of values into an array. This helper for that is kept apart from
// json.hpp, because it needs the full JSON library, which is slow to compile.
#pragma once

#include <nlohmann/json.hpp>

#include "controller/report/text/json.hpp"

namespace railyard {

/// Returns a JSON array of what `convert` gives for each item, in order.
template <typename T, typename Convert>
Json array_of(const std::vector<T>& items, Convert convert) {
  Json array = Json::array();
  for (const T& item : items) {
    array.push_back(convert(item));
  }
  return array;
}

}  // namespace railyard
