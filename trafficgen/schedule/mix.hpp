// Everything pseudo-random in the traffic generator comes from this function of the seed.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace railyard::traffic {

/// Folds the values through SplitMix64's finaliser. The same on every machine.
constexpr std::uint64_t mix(std::initializer_list<std::uint64_t> values) {
  std::uint64_t state = 0;
  for (const std::uint64_t value : values) {
    state += value + 0x9e3779b97f4a7c15U;
    state = (state ^ (state >> 30U)) * 0xbf58476d1ce4e5b9U;
    state = (state ^ (state >> 27U)) * 0x94d049bb133111ebU;
    state ^= state >> 31U;
  }
  return state;
}

}  // namespace railyard::traffic
