// A sweep runs one scenario at every point of a grid, such as qps=1,4 by seed=1..3. This is the
// grid with its results so far, from which every report of a sweep is made.
#pragma once

#include <memory>

#include "controller/model/fabric/lab_source.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

using Names = std::vector<std::string>;

/// One key of `--vary`.
struct SweepKey {
  std::string given;  ///< As the user wrote it.
  /// The keys that lead to it from the top of its file. A list may be followed by an item's name,
  /// kind or index from 0. Without one, the rest of the path is about every item.
  Names path;
  bool in_fabric = false;

  [[nodiscard]] bool changes_lab() const;
  [[nodiscard]] bool is_seed() const { return path.back() == "seed"; }
};

struct SweepPoint {
  Names values;  ///< One for each key.
  Scenario scenario;
  std::shared_ptr<const LabSource> lab;  ///< Points that can share a running lab have the same.
  std::optional<Result> result;          ///< Absent until its first case has run.
};

struct Sweep {
  std::string scenario;
  std::vector<SweepKey> keys;
  /// If not empty, each case but the baseline has this fault on one cable, and is named for it.
  std::string each_link;
  std::vector<SweepPoint> points;
  Names warnings;
};

/// The keys as the user wrote them.
Names given_keys(const Sweep& sweep);
/// "qps=4 seed=2"
std::string describe(const Sweep& sweep, const SweepPoint& point);
bool is_complete(const Sweep& sweep);
/// The gravest of the points' verdicts.
ExitCode verdict(const Sweep& sweep);

}  // namespace railyard
