// Runs cases in a lab, and decides whether to trust what comes back.
#pragma once

#include <span>

#include "controller/experiment/experiment.hpp"
#include "controller/experiment/timeouts.hpp"
#include "controller/lab/protocol/case_queue.hpp"

namespace railyard {

class LabTestbed final : public Testbed {
 public:
  /// `standing` are faults that the lab already has, and keeps.
  LabTestbed(CaseQueue& queue, LabInfo lab, const Scenario& scenario,
             const std::vector<Fault>& standing = {});

  [[nodiscard]] Result blank_result() const override;
  void announce(const std::vector<Case>& cases, const std::string& label) override;
  std::size_t first_ready(const std::vector<const Case*>& waiting) override;
  CaseResult measure(const Case& trial) override;
  [[nodiscard]] const Fabric* fabric() const override { return &lab_.fabric; }
  [[nodiscard]] std::vector<Fault> standing_faults() const override { return standing_; }

 private:
  void read_stage(const std::vector<const Workload*>& workloads, const StageObservation& stage,
                  CaseResult& outcome) const;

  void add_timelines(std::span<WorkloadResult> workloads, const StageObservation& stage,
                     const Case& trial);

  CaseQueue& queue_;
  LabInfo lab_;
  const Scenario& scenario_;
  std::vector<Fault> standing_;
  std::map<std::string, Timeouts> timeouts_;  ///< By workload: the same in every case.
  std::map<std::string, CaseQueue::Ticket> tickets_;
  std::vector<std::string> lasting_doubts_;
  std::map<std::string, Seconds> first_times_;  ///< By workload: the baseline's, in lab time.
};

}  // namespace railyard
