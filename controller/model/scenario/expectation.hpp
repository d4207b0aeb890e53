// A scenario says what each case must show, so that a run can pass or fail without a person reading
// it. This is one `expect` table of a scenario file, as values.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "controller/model/observation/finding.hpp"

namespace railyard {

struct Expectation {
  std::optional<std::string> workload;  ///< Without a name, it holds for each workload of the case.
  std::string status = "ok";
  /// The limits on figures, by their keys: {"max_slowdown", 2}. Each limit is in its figure's unit;
  /// model/result/figures.hpp has the figures.
  std::map<std::string, double> bounds;
  /// With either end of this range, the slowdown's bounds hold for each iteration in the range, and
  /// not for the mean. Iterations count from 1.
  std::optional<int> from_iteration;
  std::optional<int> to_iteration;
  // The remaining members are about the diagnosis of the whole case.
  std::optional<std::uint64_t> max_findings;
  std::optional<FindingKind> finding;     ///< The kind of the first finding.
  std::optional<std::string> finding_at;  ///< A port or node that the first finding names.
  std::optional<FindingKind> note;        ///< The kind of any one note.

  [[nodiscard]] std::optional<double> bound(const std::string& key) const {
    return bounds.contains(key) ? std::optional(bounds.at(key)) : std::nullopt;
  }
  [[nodiscard]] bool bounds_iterations() const { return from_iteration || to_iteration; }
  [[nodiscard]] bool needs_diagnosis() const {
    return max_findings || finding || finding_at || note;
  }
};

}  // namespace railyard
