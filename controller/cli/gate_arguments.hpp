// `railyard run` can serve as a gate in CI, which fails when a change makes the network worse. The
// options here say what counts as worse. --expect sets limits on the figures of every case (each
// run of the workloads under one set of faults), and --baseline compares times with an earlier
// result.
#pragma once

#include <filesystem>

#include "controller/analysis/compare/baseline.hpp"
#include "controller/cli/command_line.hpp"

namespace railyard {

struct GateArguments : Subcommand {
  OptionList expect{this, "--expect", "KEY=VALUE",
                    "A bound for every case: max_slowdown, min_busbw, max_drops, max_findings, or "
                    "another key of `expect`; 'case=NAME ...' narrows it"};
  /// The option --baseline takes one path, but is a list so that `--baseline ""` can be refused. A
  /// plain Option would treat an empty word as not given, and the comparison would be skipped in
  /// silence.
  OptionList baseline{this, "--baseline", "FILE",
                      "Fail if a workload takes longer than in this earlier result.json"};
  Option tolerance{this, "--tolerance", "PERCENT",
                   "With --baseline: how much longer is allowed (default 5%)"};
  Flag allow_unmatched{this, "--allow-unmatched",
                       "With --baseline: only warn of cases and workloads that cannot be compared"};
  Flag each_switch{this, "--each-switch",
                   "Add a case for each switch without hosts, in which that switch is down"};

  /// Adds the cases of --each-switch to the scenario, and then the limits of --expect to its cases.
  /// `fabric` is null on hardware.
  void add_gates(Scenario& scenario, const Fabric* fabric) const;
  /// Reads the earlier result, or returns nothing if --baseline is not given. `start` is this run's
  /// result before any case has run, and `output` is the result.json that it will write.
  [[nodiscard]] std::optional<Baseline> read_baseline(const Result& start, const Scenario& scenario,
                                                      const std::filesystem::path& output) const;
};

}  // namespace railyard
