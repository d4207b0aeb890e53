#include "controller/model/logs/log_warning.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace railyard {

void LogWarnings::add(std::uint64_t line, std::string message) {
  constexpr std::size_t most = 100;
  if (kept_.size() < most) {
    kept_.push_back({line, std::move(message)});
  } else if (left_out_++ == 0) {
    first_left_out_ = line;
  }
}

std::vector<LogWarning> LogWarnings::sorted() const {
  std::vector<LogWarning> all = kept_;
  std::ranges::stable_sort(all, {}, &LogWarning::line);
  if (left_out_ > 0) {
    all.push_back({first_left_out_, fmt::format("{} more warnings from here on", left_out_)});
  }
  return all;
}

std::string quoted_message(std::string_view message) {
  // NCCL formats a message into 1024 bytes, so only a damaged line is longer than this.
  constexpr std::size_t longest = 4096;
  std::string shown(message.substr(0, longest));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return fmt::format("\"{}{}\"", shown, message.size() > longest ? "..." : "");
}

std::string describe(const LogWarning& warning, const std::string& file) {
  return warning.line > 0 ? fmt::format("{}:{}: {}", file, warning.line, warning.message)
                          : fmt::format("{}: {}", file, warning.message);
}

}  // namespace railyard
