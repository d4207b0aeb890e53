// Typed values from the flags and the variables behind them, with errors that name the flag.
#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "trafficgen/runtime/flags.hpp"
#include "trafficgen/runtime/options.hpp"
#include "trafficgen/schedule/names.hpp"

namespace railyard::traffic {

inline constexpr int largest_count = 100'000'000;

class FlagReader {
 public:
  FlagReader(Flags flags, const Environment& environment)
      : flags_(std::move(flags)), environment_(environment) {}

  [[nodiscard]] bool has(std::string_view flag) const { return flags_.contains(flag); }
  [[nodiscard]] std::string text(std::string_view flag) const { return variable(flags_, flag); }

  /// NCCL takes -1 in a variable to mean "not set".
  [[nodiscard]] std::optional<int> integer(std::string_view flag, int least, int greatest,
                                           std::string_view name = "") const {
    if (has(flag)) {
      return parse_integer(text(flag), flag, least, greatest);
    }
    const std::string value = variable(environment_, name);
    if (value.empty() || value == "-1") {
      return std::nullopt;
    }
    return parse_integer(value, name, least, greatest);
  }

  template <typename T, typename Parse>
  T value(std::string_view flag, const T& fallback, Parse parse) const {
    try {
      return has(flag) ? T{parse(text(flag))} : fallback;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", flag, error.what()));
    }
  }

  [[nodiscard]] int choice(std::string_view flag, const std::vector<std::string>& names,
                           int fallback) const {
    return value(flag, fallback,
                 [&](const std::string& name) { return parse_name<int>(name, names, "value"); });
  }

  void forbid(std::initializer_list<std::string_view> flags, std::string_view reason) const {
    for (const std::string_view flag : flags) {
      if (has(flag)) {
        throw InputError(fmt::format("{} {}", flag, reason));
      }
    }
  }

  void allow_only(std::initializer_list<std::string_view> flags, std::string_view reason) const {
    for (const auto& [flag, given] : flags_) {
      if (std::ranges::find(flags, flag) == flags.end()) {
        forbid({flag}, reason);
      }
    }
  }

 private:
  Flags flags_;
  const Environment& environment_;
};

}  // namespace railyard::traffic
