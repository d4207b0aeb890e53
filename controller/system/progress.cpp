#include "controller/system/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "controller/system/fd.hpp"

namespace railyard {

void show_progress(const std::string& line) {
  static const auto start = std::chrono::steady_clock::now();
  const Seconds elapsed = std::chrono::steady_clock::now() - start;
  write_all(STDERR_FILENO, fmt::format("[{:4.0f} s] {}\n", elapsed.count(), line));
}

void show_warning(const std::string& line) { write_all(STDERR_FILENO, "warning: " + line + "\n"); }

}  // namespace railyard
