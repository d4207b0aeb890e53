// The options with which `run` gates a change: bounds for every case, and an earlier result.
#pragma once

#include <filesystem>

#include "controller/analysis/compare/baseline.hpp"
#include "controller/cli/command_line.hpp"

namespace railyard {

struct GateArguments : Subcommand {
  OptionList expect{this, "--expect", "KEY=VALUE",
                    "A bound for every case: max_slowdown, min_busbw, max_drops, max_findings, or "
                    "another key of `expect`; 'case=NAME ...' narrows it"};
  /// This is a list, so that an empty path is not taken for none.
  OptionList baseline{this, "--baseline", "FILE",
                      "Fail if a workload takes longer than in this earlier result.json"};
  Option tolerance{this, "--tolerance", "PERCENT",
                   "With --baseline: how much longer is allowed (default 5%)"};
  Flag allow_unmatched{this, "--allow-unmatched",
                       "With --baseline: only warn of cases and workloads that cannot be compared"};

  void add_expectations(Scenario& scenario) const;
  /// `output` is the result.json that the run will write.
  [[nodiscard]] std::optional<Baseline> read_baseline(const Result& start, const Scenario& scenario,
                                                      const std::filesystem::path& output) const;
};

}  // namespace railyard
