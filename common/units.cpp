#include "common/units.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace railyard {
namespace {

constexpr std::string_view prefixes = "kmgtp";

struct Quantity {
  double number = 0;
  std::string_view unit;
};

[[noreturn]] void reject(std::string_view text, std::string_view what) {
  throw InputError("\"{}\" is not {}", text, what);
}

double in_range(double number, std::string_view text, std::string_view what) {
  if (!std::isfinite(number)) {
    reject(text, what);
  }
  return number;
}

Quantity split_quantity(std::string_view text, std::string_view what) {
  const std::string_view trimmed = trim(text);
  double number = 0;
  const auto [end, error] =
      std::from_chars(trimmed.data(), trimmed.data() + trimmed.size(), number);
  if (error != std::errc{} || !std::isfinite(number) || number < 0) {
    reject(text, what);
  }
  return {number, trim(trimmed.substr(static_cast<std::size_t>(end - trimmed.data())))};
}

/// Takes a leading K, M, G, T or P off the unit, and gives its power: 1 for K, 0 for none.
int take_prefix(std::string_view& unit) {
  const auto index = unit.empty() ? std::string_view::npos : prefixes.find(lower(unit).front());
  if (index == std::string_view::npos) {
    return 0;
  }
  unit.remove_prefix(1);
  return static_cast<int>(index) + 1;
}

template <std::size_t N>
std::string scaled(double value, double step, const std::array<const char*, N>& units) {
  std::size_t index = 0;
  for (; value >= step && index + 1 < N; ++index) {
    value /= step;
  }
  return fmt::format("{:.4g} {}", value, units.at(index));
}

}  // namespace

Bytes parse_bytes(std::string_view text) {
  constexpr auto what = "a size: write 4MiB or 4M (binary), 4MB (decimal), or a number of bytes";
  auto [number, unit] = split_quantity(text, what);
  const int power = take_prefix(unit);
  const std::string suffix = lower(unit);
  const bool binary = suffix.empty() || (power > 0 && (suffix == "ib" || suffix == "i"));
  if (!binary && suffix != "b") {
    reject(text, what);
  }
  const double bytes = number * std::pow(binary ? 1024.0 : 1000.0, power);
  if (bytes >= 0x1p62) {
    reject(text, "a size that any machine can hold");
  }
  if (power == 0 && bytes != std::floor(bytes)) {
    reject(text, "a whole number of bytes");
  }
  return {static_cast<std::uint64_t>(std::llround(bytes))};
}

BitRate parse_rate(std::string_view text) {
  constexpr auto what = "a rate: write 400G, 400Gb/s or 400Gbps for bits, or 50GB/s for bytes";
  auto [number, unit] = split_quantity(text, what);
  const int power = take_prefix(unit);
  const std::string suffix = lower(unit);
  const bool in_bits = (suffix.empty() && power > 0) || suffix == "bit/s" || suffix == "bit";
  const bool case_decides = suffix == "b/s" || suffix == "bps";
  if ((!in_bits && !case_decides) || number == 0) {
    reject(text, what);
  }
  const double bits = case_decides && unit.front() == 'B' ? 8 : 1;
  return {in_range(number * bits * std::pow(1000.0, power), text, what)};
}

Seconds parse_time(std::string_view text) {
  constexpr auto what = "a time: write a number with ns, us, ms, s or min, such as 2us";
  constexpr std::array<std::pair<std::string_view, double>, 7> units{{{"ns", 1e-9},
                                                                      {"us", 1e-6},
                                                                      {"µs", 1e-6},
                                                                      {"μs", 1e-6},
                                                                      {"ms", 1e-3},
                                                                      {"s", 1},
                                                                      {"min", 60}}};
  const auto [number, unit] = split_quantity(text, what);
  for (const auto& [name, seconds] : units) {
    if (lower(unit) == name) {
      return Seconds{in_range(number * seconds, text, what)};
    }
  }
  if (number != 0 || !unit.empty()) {
    reject(text, what);
  }
  return {};
}

std::string to_string(Bytes size) {
  return scaled(static_cast<double>(size.count), 1024,
                std::array{"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
}

std::string to_string(BitRate rate) {
  return scaled(rate.bits_per_second, 1000, std::array{"b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"});
}

std::string to_string(Seconds time) {
  return scaled(time.count() * 1e9, 1000, std::array{"ns", "us", "ms", "s"});
}

}  // namespace railyard
