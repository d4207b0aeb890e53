// Collectives such as all-reduce combine buffers element by element, which a GPU would normally do.
// The traffic generator does it on the CPU, for every data type and operation. The loops use the
// vector instructions of the processor that they run on, so that they add little to a measured
// time.
#pragma once

#include <cstddef>
#include <span>

#include "trafficgen/schedule/collective.hpp"

namespace railyard::traffic {

/// Combines `a` and `b` element by element into `result`, which may be the same memory as either.
/// Integers wrap on overflow. The operation `avg` only adds, so after the last addition the caller
/// must divide() by the number of values.
void reduce(DataType type, ReduceOp op, std::span<std::byte> result, const std::byte* a,
            const std::byte* b);
void divide(DataType type, std::span<std::byte> values, int divisor);
/// Stores `value` as one element of the type. A floating-point type rounds it to the nearest value,
/// and an integer type drops the fraction.
void encode(DataType type, double value, std::byte* element);

}  // namespace railyard::traffic
