// C++20 has no short way to build one vector from another. These helpers do that, and a few other
// common jobs on vectors and maps.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace railyard {

/// Returns a vector of what `convert` gives for each item, in order. `convert` may be a pointer to
/// a member, as in `transformed(cases, &Case::name)`.
template <typename Items, typename Convert>
auto transformed(Items&& items, Convert convert) {
  std::vector<std::decay_t<std::invoke_result_t<Convert, decltype(*items.begin())>>> results;
  results.reserve(items.size());
  for (auto& item : items) {
    results.push_back(std::invoke(convert, item));
  }
  return results;
}

template <typename Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// Adds the item at the end, unless the list already has it.
template <typename Item>
void add_once(std::vector<Item>& list, const Item& item) {
  if (std::ranges::find(list, item) == list.end()) {
    list.push_back(item);
  }
}

/// Returns a copy of the key's value in a map, or `otherwise` if the map lacks the key.
template <typename Map>
typename Map::mapped_type value_or(const Map& map, const typename Map::key_type& key,
                                   const typename Map::mapped_type& otherwise = {}) {
  const auto found = map.find(key);
  return found == map.end() ? otherwise : found->second;
}

/// Returns the first `most` lines. If there are more, a line such as "and 3 more" follows them.
inline std::vector<std::string> abridged(std::vector<std::string> lines, std::size_t most) {
  if (const std::size_t count = lines.size(); count > most) {
    lines.resize(most);
    lines.push_back("and " + std::to_string(count - most) + " more");
  }
  return lines;
}

}  // namespace railyard
