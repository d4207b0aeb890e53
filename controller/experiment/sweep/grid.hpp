// The values that a sweep tries.
#pragma once

#include "controller/input/document/document.hpp"

namespace railyard {

inline constexpr std::size_t max_points = 10'000;

struct Axis {
  std::string key;
  Names values;
};

/// "qps=1,2,4", "seed=1..8", "percent=0.5..2:0.5", "size=1M..16M:x2" or "hosts=[h1,h2],[h1,h3]".
Axis parse_axis(const std::string& text);

/// A value of each axis for every point. The last axis changes fastest.
std::vector<Names> grid_of(const std::vector<Axis>& axes);

}  // namespace railyard
