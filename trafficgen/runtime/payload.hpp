// The traffic generator checks that every collective delivers the right data. A Payload fills the
// input of each rank (process) with known values, and counts the wrong values in its output.
//
// The values are small enough that a reduction is exact in any order and in every data type. They
// repeat, so filling and checking run at the speed of memcpy. Their period is a prime number, so
// data that lands at the wrong offset is very unlikely to match the values that belong there. Each
// run of the collective uses a new `salt`, which changes the values, so data left over from an
// earlier run is noticed too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "trafficgen/schedule/collective.hpp"

namespace railyard::traffic {

class Payload {
 public:
  Payload(const Call& call, int ranks, std::uint64_t salt);

  void fill(int rank, std::span<std::byte> input) const;
  /// Returns the number of elements in the rank's output that are wrong.
  [[nodiscard]] std::uint64_t count_wrong(int rank, std::span<const std::byte> output) const;

 private:
  [[nodiscard]] std::uint64_t contribution(int rank, std::uint64_t hash) const;
  [[nodiscard]] double reduction(std::uint64_t hash) const;
  /// Returns one period of the input of rank `source`, or for Outcome::all_ranks one period of the
  /// reduction of all the inputs.
  [[nodiscard]] std::vector<std::byte> period_of(int source) const;

  Call call_;
  int ranks_;
  std::uint64_t salt_;
  std::uint64_t width_;
};

}  // namespace railyard::traffic
