// A damaged line of a log is no reason to refuse the rest. A reader leaves it out with a warning,
// and also warns of failures that the log itself reports.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace railyard {

struct LogWarning {
  std::uint64_t line = 0;  ///< From 1; 0 where it concerns no one line.
  std::string message;
};

/// Keeps the first warnings and counts the rest, as a damaged log can have millions.
class LogWarnings {
 public:
  void add(std::uint64_t line, std::string message);
  /// In the order of their lines.
  [[nodiscard]] std::vector<LogWarning> sorted() const;

 private:
  std::vector<LogWarning> kept_;
  std::uint64_t left_out_ = 0;
  std::uint64_t first_left_out_ = 0;
};

/// "file:line: message".
std::string describe(const LogWarning& warning, const std::string& file);

}  // namespace railyard
