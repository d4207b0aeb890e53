// A sweep runs one scenario at every point of a grid. For example, qps=1,4 and seed=1..3 make six
// points. A Sweep holds the grid with its results so far, and every report of a sweep is made from
// it.
#pragma once

#include <memory>

#include "controller/model/fabric/lab_source.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

using Names = std::vector<std::string>;

/// A setting that the sweep varies, which the user named with `--vary`.
struct SweepKey {
  std::string given;  ///< The key as the user wrote it.
  /// The keys that lead to the setting from the top of its file. The key of a list may be followed
  /// by an item's name, kind or index from 0. If it is not, the path applies to every item.
  Names path;
  /// This is true if the setting is in the fabric's file, and false if it is in the scenario's.
  bool in_fabric = false;

  /// Returns true if each value of the key needs its own lab (emulated fabric).
  [[nodiscard]] bool changes_lab() const;
  [[nodiscard]] bool is_seed() const { return path.back() == "seed"; }
};

struct SweepPoint {
  Names values;  ///< The point has one value for each of Sweep::keys.
  Scenario scenario;
  /// Points that can share a running lab hold the same pointer.
  std::shared_ptr<const LabSource> lab;
  /// The result is absent until the point's first case has run.
  std::optional<Result> result;
};

struct Sweep {
  std::string scenario;
  std::vector<SweepKey> keys;
  /// The fault of `--each-link`, or empty. If it is set, every case except the fault-free baseline
  /// has this fault on one cable, and is named after that cable.
  std::string each_link;
  std::vector<SweepPoint> points;
  Names warnings;
};

/// Returns the keys as the user wrote them.
Names given_keys(const Sweep& sweep);
/// Returns the point's settings, such as "qps=4 seed=2".
std::string describe(const Sweep& sweep, const SweepPoint& point);
bool is_complete(const Sweep& sweep);
/// Returns the worst of the points' verdicts, which is the highest exit code.
ExitCode verdict(const Sweep& sweep);

}  // namespace railyard
