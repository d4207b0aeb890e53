#include "trafficgen/runtime/arithmetic.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__x86_64__) && !defined(__clang__)
#define RAILYARD_VECTORISED [[gnu::flatten, gnu::target_clones("avx2", "default")]]
#else
#define RAILYARD_VECTORISED [[gnu::flatten]]
#endif

namespace railyard::traffic {
namespace {

// A format says how an element is stored, and what it is computed in. The conversions have no
// branches, so that loops over them vectorise.

template <typename T>
struct Native {
  using Stored = T;
  static T load(T value) { return value; }
  static T store(T value) { return value; }
};

struct Bfloat16 {
  using Stored = std::uint16_t;
  static float load(Stored bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
  static Stored store(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return (bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U;  // Rounds to nearest, with ties to even.
  }
};

struct Half {
  using Stored = std::uint16_t;
  static float load(Stored bits) {
    const std::uint32_t magnitude = bits & 0x7fffU;
    // The exponent biases of float and half differ by 127 - 15 = 112.
    const float scaled = std::bit_cast<float>(magnitude << 13U) * 0x1p112F;
    const std::uint32_t infinite = magnitude >= 0x7c00U ? 0x7f800000U : 0;
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(scaled) | infinite |
                                (bits & 0x8000U) << 16U);
  }
  static Stored store(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    const std::uint32_t normal = (magnitude - (112U << 23U) + 0xfffU + (bits >> 13U & 1U)) >> 13U;
    // Adding a half shifts a tiny number's digits to the bottom, and rounds them.
    const std::uint32_t tiny =
        std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
    const std::uint32_t huge = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    const std::uint32_t finite = magnitude < 0x38800000U ? tiny : normal;
    return (magnitude >= 0x47800000U ? huge : finite) | (bits >> 16U & 0x8000U);
  }
};

template <typename Visit>
void with_format(DataType type, Visit visit) {
  switch (type) {
    case DataType::int8:
      return visit(Native<std::int8_t>{});
    case DataType::uint8:
      return visit(Native<std::uint8_t>{});
    case DataType::int32:
      return visit(Native<std::int32_t>{});
    case DataType::uint32:
      return visit(Native<std::uint32_t>{});
    case DataType::int64:
      return visit(Native<std::int64_t>{});
    case DataType::uint64:
      return visit(Native<std::uint64_t>{});
    case DataType::half:
      return visit(Half{});
    case DataType::float32:
      return visit(Native<float>{});
    case DataType::float64:
      return visit(Native<double>{});
    case DataType::bfloat16:
      return visit(Bfloat16{});
  }
}

/// Makes an integer unsigned, because signed overflow would be undefined.
template <typename T>
auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return value;
  }
}

template <typename Format, typename Operation>
void combine(std::span<std::byte> result, const std::byte* a, const std::byte* b,
             Operation operation) {
  using Stored = typename Format::Stored;
  auto* out = reinterpret_cast<Stored*>(result.data());
  const auto* left = reinterpret_cast<const Stored*>(a);
  const auto* right = reinterpret_cast<const Stored*>(b);
  const std::size_t count = result.size() / sizeof(Stored);
#pragma omp simd
  for (std::size_t index = 0; index < count; ++index) {
    using Value = decltype(Format::load({}));
    out[index] = Format::store(
        static_cast<Value>(operation(Format::load(left[index]), Format::load(right[index]))));
  }
}

RAILYARD_VECTORISED void reduce_anywhere(DataType type, ReduceOp op, std::span<std::byte> result,
                                         const std::byte* a, const std::byte* b) {
  with_format(type, [&]<typename Format>(Format) {
    if (op == ReduceOp::prod) {
      combine<Format>(result, a, b, [](auto x, auto y) { return wrapping(x) * wrapping(y); });
    } else if (op == ReduceOp::max) {
      combine<Format>(result, a, b, [](auto x, auto y) { return x > y ? x : y; });
    } else if (op == ReduceOp::min) {
      combine<Format>(result, a, b, [](auto x, auto y) { return x < y ? x : y; });
    } else {
      combine<Format>(result, a, b, [](auto x, auto y) { return wrapping(x) + wrapping(y); });
    }
  });
}

#ifdef __x86_64__
/// The processor converts halves with a quarter of the instructions, but GCC does not vectorise to
/// that. Returns how many bytes it has reduced: whole blocks only.
[[gnu::target("avx,f16c")]] std::size_t reduce_halves(ReduceOp op, std::span<std::byte> result,
                                                      const std::byte* a, const std::byte* b) {
  constexpr std::size_t lanes = 8;
  std::array<float, 512> left;
  std::array<float, left.size()> right;
  constexpr std::size_t block_bytes = left.size() * sizeof(Half::Stored);
  std::size_t done = 0;
  for (; done + block_bytes <= result.size(); done += block_bytes) {
    const auto* from_a = reinterpret_cast<const __m128i_u*>(a + done);
    const auto* from_b = reinterpret_cast<const __m128i_u*>(b + done);
    auto* to = reinterpret_cast<__m128i_u*>(result.data() + done);
    for (std::size_t index = 0; index < left.size(); index += lanes) {
      _mm256_storeu_ps(&left[index], _mm256_cvtph_ps(_mm_loadu_si128(from_a++)));
      _mm256_storeu_ps(&right[index], _mm256_cvtph_ps(_mm_loadu_si128(from_b++)));
    }
    const std::span<std::byte> floats = std::as_writable_bytes(std::span{left});
    reduce_anywhere(DataType::float32, op, floats, floats.data(),
                    std::as_bytes(std::span{right}).data());
    for (std::size_t index = 0; index < left.size(); index += lanes) {
      _mm_storeu_si128(to++,
                       _mm256_cvtps_ph(_mm256_loadu_ps(&left[index]), _MM_FROUND_TO_NEAREST_INT));
    }
  }
  return done;
}
#endif

}  // namespace

void reduce(DataType type, ReduceOp op, std::span<std::byte> result, const std::byte* a,
            const std::byte* b) {
  std::size_t done = 0;
#ifdef __x86_64__
  // Every processor with AVX2 also has F16C.
  if (type == DataType::half && __builtin_cpu_supports("avx2")) {
    done = reduce_halves(op, result, a, b);
  }
#endif
  reduce_anywhere(type, op, result.subspan(done), a + done, b + done);
}

RAILYARD_VECTORISED void divide(DataType type, std::span<std::byte> values, int divisor) {
  with_format(type, [&]<typename Format>(Format) {
    combine<Format>(values, values.data(), values.data(), [divisor](auto x, auto) {
      return x / static_cast<decltype(x + 0)>(divisor);  // `x + 0` widens a small type to int.
    });
  });
}

void encode(DataType type, double value, std::byte* element) {
  with_format(type, [&]<typename Format>(Format) {
    const auto stored = Format::store(static_cast<decltype(Format::load({}))>(value));
    std::memcpy(element, &stored, sizeof stored);
  });
}

}  // namespace railyard::traffic
