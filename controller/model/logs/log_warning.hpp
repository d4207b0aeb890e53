// A damaged line in a log of NCCL or nccl-tests is no reason to refuse the whole log. The log's
// reader leaves the line out, and records a warning for the user. It also warns of failures that
// the log itself reports.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace railyard {

struct LogWarning {
  std::uint64_t line = 0;  ///< Lines count from 1. A warning about no particular line has 0.
  std::string message;
};

/// Keeps the first 100 warnings and only counts later ones, as a damaged log can have millions.
class LogWarnings {
 public:
  void add(std::uint64_t line, std::string message);
  /// Returns the warnings in the order of their lines, and then one that counts those not kept.
  [[nodiscard]] std::vector<LogWarning> sorted() const;

 private:
  std::vector<LogWarning> kept_;
  std::uint64_t left_out_ = 0;
  std::uint64_t first_left_out_ = 0;
};

/// Quotes a warning or a failure from a log. Unlike in_quotes(), it keeps a long one whole, since
/// the addresses at its end are what an operator needs.
std::string quoted_message(std::string_view message);

/// Formats the warning as "file:line: message".
std::string describe(const LogWarning& warning, const std::string& file);

}  // namespace railyard
