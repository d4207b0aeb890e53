// Every point of a sweep, read and checked before anything starts.
#pragma once

#include <memory>

#include "controller/experiment/sweep/keys.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

struct SweepRequest {
  std::filesystem::path scenario;
  Names vary;             ///< Each as KEY=VALUES.
  std::string each_link;  ///< A fault's kind, and its keys as KEY=VALUE words.
  Names links;            ///< Shell patterns of nodes or ports, which limit `each_link`.
  bool diagnose = false;
  std::optional<std::filesystem::path> frr_configs;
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

/// Throws InputError, with the point that is at fault.
Sweep plan_sweep(const SweepRequest& request);

/// "qps=4 seed=2"
std::string describe(const Sweep& sweep, const SweepPoint& point);
/// Keeps a point's result so far.
void record(Sweep& sweep, std::size_t point, Result result);
bool is_complete(const Sweep& sweep);
/// The gravest of the points' verdicts.
ExitCode verdict(const Sweep& sweep);

}  // namespace railyard
