// Runs cases on real machines, through the user's own launcher and fault commands.
#pragma once

#include "controller/experiment/experiment.hpp"

namespace railyard {

struct HardwareOptions {
  std::vector<std::string> launch;  ///< Such as mpirun and its arguments.
  std::string trafficgen;           ///< Its path on the cluster's machines.
  std::vector<std::string> trafficgen_arguments;
  Seconds timeout{};  ///< For one workload, queueing included.
};

class HardwareTestbed final : public Testbed {
 public:
  /// The fabric, if there is one, gives only the wire limit.
  HardwareTestbed(HardwareOptions options, const Scenario& scenario, std::optional<Fabric> fabric);

  [[nodiscard]] Result blank_result() const override;
  CaseResult measure(const Case& trial) override;

 private:
  [[nodiscard]] WorkloadResult run_workload(const Workload& workload) const;

  HardwareOptions options_;
  const Scenario& scenario_;
  std::optional<Fabric> fabric_;
  std::vector<std::string> lasting_doubts_;
};

}  // namespace railyard
