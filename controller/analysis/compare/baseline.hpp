// A run consists of cases, each of which times the workloads under one set of faults. Each case is
// normally compared with the same run's case without faults. A change to a switch's config can slow
// all cases alike, and that comparison then shows nothing. `run --baseline FILE` catches such a
// regression, by comparing each workload's time with its time in an earlier run's result. In this
// file, "baseline" means that earlier result.
#pragma once

#include "controller/model/result/run_digest.hpp"

namespace railyard {

struct BaselineRequest {
  std::string file;      ///< The path of the earlier result.json, for use in messages.
  double tolerance = 0;  ///< The share by which a time may grow: 0.05 allows 5%.
  /// If this is set, a case or workload that cannot be compared gets a warning instead of an error.
  bool allow_unmatched = false;
};

class Baseline {
 public:
  /// Checks, before any case runs, that the two runs can be compared. `start` is this run's result,
  /// still without cases. Throws InputError unless the `earlier` run had the same settings, and did
  /// the same work as the scenario will.
  Baseline(BaselineRequest request, RunDigest earlier, const Result& start,
           const Scenario& scenario);

  [[nodiscard]] const std::string& file() const { return request_.file; }
  /// Returns the result with the earlier times and the warnings added, and with each regression
  /// listed among its case's failed expectations, so that the run fails.
  [[nodiscard]] Result judge(Result result) const;
  /// Lists what was not compared, and what may make the comparison mislead, such as a new kernel.
  [[nodiscard]] std::vector<std::string> warnings(const Result& result) const;

 private:
  [[noreturn]] void refuse(const std::string& problem) const;

  BaselineRequest request_;
  RunDigest earlier_;
  std::vector<std::string> not_compared_;
};

}  // namespace railyard
