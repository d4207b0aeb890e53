// A sweep's figures, with the runs that differ only in their seeds put together.
#pragma once

#include "controller/experiment/sweep/sweep.hpp"
#include "controller/model/result/figures.hpp"

namespace railyard {

struct Spread {
  double mean = 0;
  double min = 0;
  double max = 0;
  std::optional<double> deviation;  ///< The sample's standard deviation; it takes two runs.
};

/// One workload of one case. It points into the sweep's results.
struct SummaryRow {
  Names values;  ///< Of the keys that are no seeds.
  std::string case_name;
  std::string workload;
  std::vector<std::pair<const CaseResult*, const WorkloadResult*>> runs;
  std::optional<Cable> cable;  ///< Only with `--each-link`, as is `rank`.
  int rank = 0;                ///< From 1. Cables that do the same damage share one.

  [[nodiscard]] int failed() const;
  [[nodiscard]] bool trusted() const;
  [[nodiscard]] bool passed() const;
  /// Over the runs that have the figure, as is the next.
  [[nodiscard]] std::vector<double> samples(const WorkloadFigure& figure) const;
  [[nodiscard]] std::optional<Spread> spread(const WorkloadFigure& figure) const;
};

Names summary_keys(const Sweep& sweep);
/// In the grid's order. With `--each-link`, a point's baseline is followed by its cables, the most
/// damaging first: by the share of runs that failed, and then by the worst workload's slowdown.
std::vector<SummaryRow> summarise(const Sweep& sweep);

}  // namespace railyard
