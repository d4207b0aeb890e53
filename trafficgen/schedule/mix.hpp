// Runs of the traffic generator must be repeatable, and its processes must agree on random choices
// without talking. So it keeps no generator with state. Each pseudo-random value is a hash of the
// run's seed and of the numbers that say what the value is for.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace railyard::traffic {

/// Hashes the values with SplitMix64's finaliser. The result is the same on every machine.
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
