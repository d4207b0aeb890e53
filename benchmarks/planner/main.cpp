// Compares the planner's predictions with emulation, and measures how fast the planner is.
#include <fmt/core.h>

#include "benchmarks/planner/sections.hpp"
#include "benchmarks/support/harness.hpp"
#include "common/errors.hpp"
#include "controller/input/document/document.hpp"
#include "controller/system/files.hpp"

namespace railyard::planner {
namespace {

int run_benchmark(const Names& words) {
  const std::string part = words.empty() ? "all" : words.front();
  if (words.size() > 2 || !contains({"all", "accuracy", "speed"}, part)) {
    throw InputError("usage: scripts/bench planner [all|accuracy|speed] [SEED]");
  }
  const Value seed{.type = Value::Type::word,
                   .place = {"SEED"},
                   .text = words.size() == 2 ? words[1] : "1",
                   .key = "SEED"};
  const auto number = static_cast<std::uint64_t>(seed.as_int(0, INT32_MAX));
  const fs::path folder = fs::absolute("railyard-results/planner");
  const bool fast = part == "accuracy" || measure_speed(folder);
  const bool accurate = part == "speed" || compare_with_emulation(folder, number);
  fmt::print("{}\n", fast && accurate ? "Every target is met." : "A target is missed.");
  return fast && accurate ? 0 : 1;
}

}  // namespace
}  // namespace railyard::planner

int main(int argc, char** argv) {
  return railyard::exit_code_of(
      [&] { return railyard::planner::run_benchmark({argv + 1, argv + argc}); });
}
