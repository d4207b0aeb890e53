// Inputs for a collective, and the check of its outputs.
//
// Values are small enough that any order of reduction is exact in every type. They repeat with a
// prime period, so that filling and checking run at the speed of memcpy, while data in the wrong
// place still shows. Each pass has a new salt, so stale data shows too.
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
  /// In elements.
  [[nodiscard]] std::uint64_t count_wrong(int rank, std::span<const std::byte> output) const;

 private:
  [[nodiscard]] std::uint64_t contribution(int rank, std::uint64_t hash) const;
  [[nodiscard]] double reduction(std::uint64_t hash) const;
  /// One period of a rank's input, or of the reduction of all of them.
  [[nodiscard]] std::vector<std::byte> period_of(int source) const;

  Call call_;
  int ranks_;
  std::uint64_t salt_;
  std::uint64_t width_;
};

}  // namespace railyard::traffic
