#include <gtest/gtest.h>

#include <vector>

#include "trafficgen/runtime/arithmetic.hpp"

namespace railyard::traffic {
namespace {

using Halves = std::vector<std::uint16_t>;

bool is_nan(std::uint16_t half) { return (half & 0x7fffU) > 0x7c00U; }

void reduce_into(Halves& values, const Halves& operands, ReduceOp op, std::size_t at_once) {
  for (std::size_t index = 0; index < values.size(); index += at_once) {
    const auto result = std::as_writable_bytes(std::span{values}.subspan(index, at_once));
    reduce(DataType::half, op, result, result.data(),
           std::as_bytes(std::span{operands}.subspan(index)).data());
  }
}

// Long runs use the processor's conversions, and what is left over uses ours.
TEST(Halves, ReduceAlikeInBulkAndOneByOne) {
  Halves values;
  Halves operands;
  for (std::uint32_t index = 0; index < (1U << 16U) + 37; ++index) {
    values.push_back(index);
    operands.push_back(index * 40503U + 1);
  }
  for (const ReduceOp op : all_reduce_ops()) {
    Halves bulk = values;
    Halves single = values;
    reduce_into(bulk, operands, op, values.size());
    reduce_into(single, operands, op, 1);
    for (std::size_t index = 0; index < values.size(); ++index) {
      ASSERT_TRUE(bulk[index] == single[index] || (is_nan(bulk[index]) && is_nan(single[index])))
          << to_string(op) << " of " << values[index] << " and " << operands[index];
    }
  }
}

}  // namespace
}  // namespace railyard::traffic
