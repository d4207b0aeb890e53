// Runs a scenario's cases in order, and judges each against the baseline.
#pragma once

#include <functional>

#include "controller/report/result.hpp"

namespace railyard {

/// Where cases run: a lab, or real machines.
class Testbed {
 public:
  virtual ~Testbed() = default;

  /// The scenario's result before any case has run.
  [[nodiscard]] virtual Result blank_result() const = 0;
  /// Applies the faults, runs the workloads and heals. Slowdowns and expectations are left out.
  virtual CaseResult measure(const Case& trial) = 0;
  /// What predictions are made for; null where the fabric is not known.
  [[nodiscard]] virtual const Fabric* fabric() const { return nullptr; }
  /// Faults that are in force in every case.
  [[nodiscard]] virtual std::vector<Fault> standing_faults() const { return {}; }
};

/// `on_case` sees the result so far after each case, so that finished cases are never lost.
Result run_scenario(const Scenario& scenario, Testbed& testbed,
                    const std::function<void(const Result&)>& on_case);

}  // namespace railyard
