// A sweep often repeats each setting with several seeds. Its summary puts those runs together, and
// gives the mean and the spread of each figure.
#pragma once

#include "controller/model/result/figures.hpp"
#include "controller/model/result/sweep.hpp"

namespace railyard {

struct Spread {
  double mean = 0;
  double min = 0;
  double max = 0;
  std::optional<double> deviation;  ///< The sample's standard deviation; it takes two runs.
};

/// One workload of one case. It points into the sweep's results.
struct SummaryRow {
  Names values;  ///< One for each of summary_keys(), which leaves out the seeds.
  std::string case_name;
  std::string workload;
  std::vector<std::pair<const CaseResult*, const WorkloadResult*>> runs;
  std::optional<Cable> cable;  ///< Only with `--each-link`, as is `rank`.
  int rank = 0;                ///< From 1. Cables that do the same damage share one.

  [[nodiscard]] int failed() const;
  [[nodiscard]] bool trusted() const;
  [[nodiscard]] bool passed() const;
  /// The samples and their spread leave out the runs that lack the figure.
  [[nodiscard]] std::vector<double> samples(const WorkloadFigure& figure) const;
  [[nodiscard]] std::optional<Spread> spread(const WorkloadFigure& figure) const;
};

Names summary_keys(const Sweep& sweep);
/// In the grid's order. With `--each-link`, a point's baseline is followed by its cables, the most
/// damaging first: by the share of runs that failed, and then by the worst workload's slowdown.
std::vector<SummaryRow> summarise(const Sweep& sweep);

}  // namespace railyard
