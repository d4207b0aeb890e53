// Bytes and bits, or GB/s and Gb/s, are easy to confuse when they are plain numbers. Railyard
// therefore gives sizes, rates and times their own types. This header also parses and prints them
// in the forms that users write, such as "4MiB" and "400G".
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace railyard {

using Seconds = std::chrono::duration<double>;

struct Bytes {
  std::uint64_t count = 0;
  auto operator<=>(const Bytes&) const = default;
};

/// A rate of data. The rate of a link is that of one direction, not the sum of both.
struct BitRate {
  double bits_per_second = 0;
  auto operator<=>(const BitRate&) const = default;
};

constexpr Bytes operator""_KiB(unsigned long long count) { return {count << 10U}; }
constexpr Bytes operator""_MiB(unsigned long long count) { return {count << 20U}; }
constexpr Bytes operator""_GiB(unsigned long long count) { return {count << 30U}; }
constexpr BitRate operator""_Mbps(unsigned long long rate) {
  return {static_cast<double>(rate) * 1e6};
}
constexpr BitRate operator""_Gbps(unsigned long long rate) {
  return {static_cast<double>(rate) * 1e9};
}

constexpr Bytes operator+(Bytes a, Bytes b) { return {a.count + b.count}; }
constexpr Bytes operator-(Bytes a, Bytes b) { return {a.count - b.count}; }
constexpr Bytes& operator+=(Bytes& a, Bytes b) { return a = a + b; }
constexpr BitRate operator+(BitRate a, BitRate b) {
  return {a.bits_per_second + b.bits_per_second};
}
constexpr BitRate operator*(BitRate rate, double factor) { return {rate.bits_per_second * factor}; }
constexpr BitRate operator/(BitRate rate, double factor) { return {rate.bits_per_second / factor}; }
constexpr double operator/(BitRate a, BitRate b) { return a.bits_per_second / b.bits_per_second; }
constexpr Seconds operator/(Bytes size, BitRate rate) {
  return Seconds{static_cast<double>(size.count) * 8 / rate.bits_per_second};
}

/// Returns the rate in GB/s (10^9 bytes a second), the unit of NVIDIA's nccl-tests benchmarks.
constexpr double gigabytes_per_second(BitRate rate) { return rate.bits_per_second / 8e9; }

// The three parsers throw InputError for bad text. The message gives the cause and the remedy, and
// the caller adds where the text came from.

/// Parses a size. "4MiB" and "4M" are binary, "4MB" is decimal, and a bare number is bytes.
Bytes parse_bytes(std::string_view text);
/// Parses a rate such as "400G", "400Gb/s", "400Gbps" or "50GB/s". `b` is bits and `B` is bytes.
BitRate parse_rate(std::string_view text);
/// Parses a time such as "500ns", "2us", "1.5ms", "3s" or "2min".
Seconds parse_time(std::string_view text);

std::string to_string(Bytes size);
std::string to_string(BitRate rate);
std::string to_string(Seconds time);

/// The base of a formatter with which "{}" in fmt::format prints what to_string() returns.
struct ToStringFormatter {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  auto format(const auto& value, fmt::format_context& context) const {
    const std::string text = to_string(value);
    return std::copy(text.begin(), text.end(), context.out());
  }
};

}  // namespace railyard

template <>
struct fmt::formatter<railyard::Bytes> : railyard::ToStringFormatter {};
template <>
struct fmt::formatter<railyard::BitRate> : railyard::ToStringFormatter {};
template <>
struct fmt::formatter<railyard::Seconds> : railyard::ToStringFormatter {};
