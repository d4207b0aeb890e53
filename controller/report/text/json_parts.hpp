// What the writers of result.json share.
#pragma once

#include <nlohmann/json.hpp>

#include "controller/report/text/json.hpp"

namespace railyard {

template <typename T, typename Convert>
Json array_of(const std::vector<T>& items, Convert convert) {
  Json array = Json::array();
  for (const T& item : items) {
    array.push_back(convert(item));
  }
  return array;
}

}  // namespace railyard
