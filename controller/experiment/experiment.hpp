// Runs a scenario's cases, and judges each against the baseline.
#pragma once

#include <functional>

#include "controller/model/result/result.hpp"

namespace railyard {

/// Where cases run: a lab, or real machines.
class Testbed {
 public:
  virtual ~Testbed() = default;

  /// The scenario's result before any case has run.
  [[nodiscard]] virtual Result blank_result() const = 0;
  /// These will be measured, and may start ahead of their turn. The label goes before their
  /// progress.
  virtual void announce(const std::vector<Case>& /*cases*/, const std::string& /*label*/) {}
  /// The position of a case that `measure` can serve soonest.
  virtual std::size_t first_ready(const std::vector<const Case*>& /*waiting*/) { return 0; }
  /// Applies the faults, runs the workloads and heals. Slowdowns and expectations are left out.
  virtual CaseResult measure(const Case& trial) = 0;
  /// What predictions are made for; null where the fabric is not known.
  [[nodiscard]] virtual const Fabric* fabric() const { return nullptr; }
  /// Faults that are in force in every case.
  [[nodiscard]] virtual std::vector<Fault> standing_faults() const { return {}; }
};

/// `on_case` sees the result so far after each case, so that finished cases are never lost. They
/// are always in the scenario's order, and the baseline is always among them.
Result run_scenario(const Scenario& scenario, Testbed& testbed,
                    const std::function<void(const Result&)>& on_case);

}  // namespace railyard
