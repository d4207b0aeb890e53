// Each of Railyard's benchmarks is a program with several named parts, which measure figures and
// compare them with targets. These functions give all the benchmarks the same way to select parts,
// print verdicts and exit.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace railyard {

/// Prints a figure beside its target, and returns `met`.
bool judge(std::string_view what, double figure, std::string_view target, bool met);

struct Part {
  std::string name;
  std::function<bool()> meets_targets;
};

/// Runs the parts that are named, or all of them if none is. Returns the exit code: 1 if a part
/// missed a target, and otherwise 0.
int run_parts(const std::vector<Part>& parts, const std::vector<std::string>& named);

/// Runs the benchmark and returns its exit code. An exception is printed, and sets the code.
int exit_code_of(const std::function<int()>& benchmark);

}  // namespace railyard
