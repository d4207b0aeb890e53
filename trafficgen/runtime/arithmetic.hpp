// Reduction of every data type, vectorised for the processor that it finds itself on.
#pragma once

#include <cstddef>
#include <span>

#include "trafficgen/schedule/collective.hpp"

namespace railyard::traffic {

/// `result` may be `a` or `b`. Integers wrap, and `avg` only adds.
void reduce(DataType type, ReduceOp op, std::span<std::byte> result, const std::byte* a,
            const std::byte* b);
void divide(DataType type, std::span<std::byte> values, int divisor);
/// Writes one element: rounded to the nearest float, or down to an integer.
void encode(DataType type, double value, std::byte* element);

}  // namespace railyard::traffic
