#include "benchmarks/support/harness.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "common/errors.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"

namespace railyard {

bool judge(std::string_view what, double figure, std::string_view target, bool met) {
  fmt::print("{}: {:.3f} (target: {}) {}\n", what, figure, target, met ? "met" : "MISSED");
  return met;
}

int run_parts(const std::vector<Part>& parts, const std::vector<std::string>& named) {
  const Names names = transformed(parts, &Part::name);
  for (const std::string& name : named) {
    if (!contains(names, name)) {
      throw InputError("there is no part \"{}\": {}", name, suggest(name, names));
    }
  }
  bool met = true;
  for (const Part& part : parts) {
    if (named.empty() || contains(named, part.name)) {
      met = part.meets_targets() && met;
    }
  }
  return met ? 0 : 1;
}

int exit_code_of(const std::function<int()>& benchmark) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return benchmark();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    const auto* ours = dynamic_cast<const Error*>(&error);
    return static_cast<int>(ours != nullptr ? ours->code() : ExitCode::machine);
  }
}

}  // namespace railyard
