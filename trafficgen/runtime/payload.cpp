#include "trafficgen/runtime/payload.hpp"

#include <algorithm>
#include <cstring>

#include "trafficgen/runtime/arithmetic.hpp"
#include "trafficgen/schedule/mix.hpp"

namespace railyard::traffic {
namespace {

constexpr std::uint64_t period_elements = 2039;

/// Every whole number up to this is exact in the type.
std::uint64_t largest_sum(DataType type) {
  if (type == DataType::bfloat16) {
    return 256;
  }
  if (type == DataType::half) {
    return 2048;
  }
  return element_bytes(type) == 1 ? 127 : 1U << 24U;
}

/// Calls `visit(offset in the range, pattern)` for each stretch of an endlessly repeated period.
template <typename Visit>
void each_stretch(std::span<const std::byte> period, Range range, Visit visit) {
  for (std::uint64_t done = 0; done < range.bytes;) {
    const std::span<const std::byte> rest = period.subspan((range.offset + done) % period.size());
    const std::uint64_t bytes = std::min<std::uint64_t>(rest.size(), range.bytes - done);
    visit(done, rest.first(bytes));
    done += bytes;
  }
}

}  // namespace

Payload::Payload(const Call& call, int ranks, std::uint64_t salt)
    : call_(call), ranks_(ranks), salt_(salt), width_(element_bytes(call.type)) {}

std::uint64_t Payload::contribution(int rank, std::uint64_t hash) const {
  // Each element puts the ranks in a different order. The first few in that order supply the values
  // that decide the result, which keeps it small however many ranks there are.
  const std::uint64_t place = (hash % ranks_ + rank) % ranks_;
  const std::uint64_t random = mix({hash + rank});
  const std::uint64_t extreme = 40 + (hash >> 32U) % 40;
  const std::uint64_t margin = place == 0 ? 0 : 1 + random % 32;
  switch (call_.op) {
    case ReduceOp::prod:
      return place < 3 ? 1 + random % 5 : 1;
    case ReduceOp::max:
      return extreme - margin;
    case ReduceOp::min:
      return extreme + margin;
    default: {
      const std::uint64_t most = largest_sum(call_.type);
      return place < most ? random % (std::max<std::uint64_t>(most / ranks_, 1) + 1) : 0;
    }
  }
}

double Payload::reduction(std::uint64_t hash) const {
  std::uint64_t result = contribution(0, hash);
  for (int rank = 1; rank < ranks_; ++rank) {
    const std::uint64_t value = contribution(rank, hash);
    if (call_.op == ReduceOp::prod) {
      result *= value;
    } else if (call_.op == ReduceOp::max) {
      result = std::max(result, value);
    } else if (call_.op == ReduceOp::min) {
      result = std::min(result, value);
    } else {
      result += value;
    }
  }
  return static_cast<double>(result) / (call_.op == ReduceOp::avg ? ranks_ : 1);
}

std::vector<std::byte> Payload::period_of(int source) const {
  const std::uint64_t elements = std::min(period_elements, call_.size.count / width_);
  std::vector<std::byte> period(elements * width_);
  for (std::uint64_t index = 0; index < elements; ++index) {
    const std::uint64_t hash = mix({salt_ + index});
    std::byte* element = &period[index * width_];
    if (source == Outcome::all_ranks) {
      encode(call_.type, reduction(hash), element);
    } else if (reduces(call_.collective)) {
      encode(call_.type, static_cast<double>(contribution(source, hash)), element);
    } else {
      const std::uint64_t bits = mix({hash + source});
      std::memcpy(element, &bits, width_);
    }
  }
  return period;
}

void Payload::fill(int rank, std::span<std::byte> input) const {
  const Range range = input_range(call_, ranks_, rank);
  each_stretch(period_of(rank), range, [&](std::uint64_t at, std::span<const std::byte> pattern) {
    std::memcpy(&input[range.offset + at], pattern.data(), pattern.size());
  });
}

std::uint64_t Payload::count_wrong(int rank, std::span<const std::byte> output) const {
  std::uint64_t wrong = 0;
  for (const Outcome& outcome : outcomes(call_, ranks_, rank)) {
    each_stretch(period_of(outcome.source), {outcome.source_offset, outcome.range.bytes},
                 [&](std::uint64_t at, std::span<const std::byte> pattern) {
                   const std::byte* actual = &output[outcome.range.offset + at];
                   if (std::memcmp(actual, pattern.data(), pattern.size()) == 0) {
                     return;
                   }
                   for (std::size_t offset = 0; offset < pattern.size(); offset += width_) {
                     wrong += std::memcmp(actual + offset, &pattern[offset], width_) != 0 ? 1 : 0;
                   }
                 });
  }
  return wrong;
}

}  // namespace railyard::traffic
