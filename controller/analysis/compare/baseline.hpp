// A change to a config can slow every case alike, and then no slowdown shows it. `run --baseline`
// catches that: it holds each workload's time against its time in an earlier result.
#pragma once

#include "controller/model/result/run_digest.hpp"

namespace railyard {

struct BaselineRequest {
  std::string file;              ///< The earlier result.json, for messages.
  double tolerance = 0;          ///< The share by which a time may grow.
  bool allow_unmatched = false;  ///< What cannot be compared gets a warning, not a refusal.
};

class Baseline {
 public:
  /// `start` is this run's result before any case. Throws InputError unless the `earlier` run did
  /// the same work as the scenario will.
  Baseline(BaselineRequest request, RunDigest earlier, const Result& start,
           const Scenario& scenario);

  [[nodiscard]] const std::string& file() const { return request_.file; }
  /// The result with its earlier times, its warnings, and a failed expectation for each regression.
  [[nodiscard]] Result judge(Result result) const;
  [[nodiscard]] std::vector<std::string> warnings(const Result& result) const;

 private:
  [[noreturn]] void refuse(const std::string& problem) const;

  BaselineRequest request_;
  RunDigest earlier_;
  std::vector<std::string> not_compared_;
};

}  // namespace railyard
