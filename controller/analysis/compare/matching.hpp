// To compare two runs, each case, workload or row of the old one must be paired with its
// counterpart in the new one. Either run may have items that the other lacks. match() finds the
// pairs and the leftovers, as pointers into the two lists.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

namespace railyard {

template <typename T>
struct Matching {
  std::vector<std::pair<const T*, const T*>> pairs;  ///< The pairs keep the old list's order.
  std::vector<const T*> only_old;
  std::vector<const T*> only_new;
};

/// Pairs the items of `before` with those of `after`. Each of `alike` is a predicate on an old and
/// a new item. They are tried in turn on the items that are still unpaired, so give the strictest
/// first. If several items are alike, the first old one gets the first new one, and so on.
template <typename T, typename... Alike>
Matching<T> match(const std::vector<T>& before, const std::vector<T>& after, Alike... alike) {
  Matching<T> matching;
  for (const T& item : after) {
    matching.only_new.push_back(&item);
  }
  std::vector<const T*> partners(before.size());
  const auto pair_by = [&](auto test) {
    for (std::size_t i = 0; i < before.size(); ++i) {
      const auto found = std::ranges::find_if(
          matching.only_new, [&](const T* other) { return test(before[i], *other); });
      if (partners[i] == nullptr && found != matching.only_new.end()) {
        partners[i] = *found;
        matching.only_new.erase(found);
      }
    }
  };
  (pair_by(alike), ...);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (partners[i] != nullptr) {
      matching.pairs.emplace_back(&before[i], partners[i]);
    } else {
      matching.only_old.push_back(&before[i]);
    }
  }
  return matching;
}

/// Returns `after` divided by `before`, or nothing unless both times and their ratio are positive
/// and finite.
inline std::optional<double> time_ratio(std::optional<double> before, std::optional<double> after) {
  return before > 0 && after > 0 && std::isnormal(*after / *before)
             ? std::optional(*after / *before)
             : std::nullopt;
}

}  // namespace railyard
