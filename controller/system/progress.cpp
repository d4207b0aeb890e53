#include "controller/system/progress.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "common/units.hpp"

namespace railyard {
namespace {

/// Ignores errors, so that a log on a full disk stops neither the work nor a clean-up.
void try_to_show(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void show_progress(const std::string& line) {
  static const auto start = std::chrono::steady_clock::now();
  const Seconds elapsed = std::chrono::steady_clock::now() - start;
  try_to_show(fmt::format("[{:4.0f} s] {}\n", elapsed.count(), line));
}

void show_warning(const std::string& line) { try_to_show("warning: " + line + "\n"); }

}  // namespace railyard
