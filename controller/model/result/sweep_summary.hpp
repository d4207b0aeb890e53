// A sweep runs a scenario for many combinations of values, and often repeats each with several
// random seeds. Its summary groups the runs that differ only in their seed, and gives the mean and
// the spread of each figure.
#pragma once

#include "controller/model/result/figures.hpp"
#include "controller/model/result/sweep.hpp"

namespace railyard {

struct Spread {
  double mean = 0;
  double min = 0;
  double max = 0;
  /// The sample standard deviation, which is absent if there is only one run.
  std::optional<double> deviation;
};

/// The runs of one workload in one case (one set of faults) that differ only in their seed. The row
/// points into the sweep's results, and must not outlive them.
struct SummaryRow {
  Names values;  ///< The row has one value for each of summary_keys().
  std::string case_name;
  std::string workload;
  std::vector<std::pair<const CaseResult*, const WorkloadResult*>> runs;
  /// The cable that has the fault. It is set only by `railyard sweep --each-link`, which tries each
  /// cable in turn.
  std::optional<Cable> cable;
  /// The cable's position when cables are sorted by the damage that the fault does on them; 1 is
  /// the worst. Cables with equal damage share a position. It is 0 if the row has no cable.
  int rank = 0;

  /// Returns the number of runs in which the workload failed.
  [[nodiscard]] int failed() const;
  [[nodiscard]] bool trusted() const;
  [[nodiscard]] bool passed() const;
  /// Both samples() and spread() leave out the runs that lack the figure.
  [[nodiscard]] std::vector<double> samples(const WorkloadFigure& figure) const;
  [[nodiscard]] std::optional<Spread> spread(const WorkloadFigure& figure) const;
};

/// Returns the keys that the sweep varies, except for seeds.
Names summary_keys(const Sweep& sweep);
/// Returns the rows in the order of the sweep's points. With `--each-link`, the fault-free case
/// comes first and then the cables, the most damaging first. Damage is judged by the share of runs
/// that failed, and then by the worst workload's slowdown.
std::vector<SummaryRow> summarise(const Sweep& sweep);

}  // namespace railyard
