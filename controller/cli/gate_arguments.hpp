// The options with which `run` gates a change: bounds for every case, and an earlier result.
#pragma once

#include "controller/analysis/compare/baseline.hpp"
#include "controller/cli/command_line.hpp"

namespace railyard {

struct GateArguments {
  std::vector<std::string> expect;
  std::vector<std::string> baseline;  ///< A list, so that an empty path is not taken for none.
  std::string tolerance;
  bool allow_unmatched = false;

  explicit GateArguments(Subcommand& command) { add_to(command); }
  void add_to(Subcommand& command);
  void add_expectations(Scenario& scenario) const;
  /// `output` is the result.json that the run will write.
  [[nodiscard]] std::optional<Baseline> read_baseline(const Result& start, const Scenario& scenario,
                                                      const std::filesystem::path& output) const;
};

}  // namespace railyard
