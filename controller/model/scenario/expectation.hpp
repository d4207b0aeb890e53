// A scenario says what each case (one run of its workloads under one set of faults) must show, so
// that a run can pass or fail without a person reading it. An Expectation holds one `expect` table
// of a scenario file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "controller/model/observation/finding.hpp"

namespace railyard {

struct Expectation {
  /// The name of the workload to which the expectation applies. If this is absent, it applies to
  /// every workload of the case.
  std::optional<std::string> workload;
  std::string status = "ok";
  /// The limits on the workload's measured figures, by their keys. For example, {"max_slowdown", 2}
  /// allows twice the time that the workload takes without faults. Each limit is in its figure's
  /// unit; model/result/figures.hpp has the figures.
  std::map<std::string, double> bounds;
  /// If `from_iteration` or `to_iteration` is set, the bounds on the slowdown apply to each
  /// iteration in that range, and not to the mean. Iterations count from 1.
  std::optional<int> from_iteration;
  std::optional<int> to_iteration;
  // `max_findings`, `finding`, `finding_at` and `note` are about the diagnosis of the whole case.
  // The diagnosis reports problems as findings, and limits of the design as notes.
  std::optional<std::uint64_t> max_findings;
  std::optional<FindingKind> finding;     ///< The kind of the first finding.
  std::optional<std::string> finding_at;  ///< A port or node that the first finding names.
  std::optional<FindingKind> note;        ///< A kind that at least one note must have.
  /// `max_findings` does not count the finding that this switch is down. `run --each-switch` sets
  /// it in the cases that it adds.
  std::optional<std::string> switch_taken_down;

  [[nodiscard]] std::optional<double> bound(const std::string& key) const {
    return bounds.contains(key) ? std::optional(bounds.at(key)) : std::nullopt;
  }
  [[nodiscard]] bool bounds_iterations() const { return from_iteration || to_iteration; }
  [[nodiscard]] bool needs_diagnosis() const {
    return max_findings || finding || finding_at || note;
  }
};

}  // namespace railyard
