// Measures a scenario's cases (runs of its workloads, each under one set of faults) in a lab, which
// is an emulated network. LabTestbed turns each case into a request to the lab, and turns the raw
// reports and counters that come back into figures and a diagnosis. It also records any reason to
// doubt the figures, such as a busy CPU or a fault that did not take effect.
#pragma once

#include <span>

#include "controller/analysis/diagnose/evidence.hpp"
#include "controller/experiment/experiment.hpp"
#include "controller/experiment/timeouts.hpp"
#include "controller/lab/protocol/case_queue.hpp"

namespace railyard {

class LabTestbed final : public Testbed {
 public:
  /// `queue` runs the requests in the lab. `standing` lists the faults that the lab already has,
  /// which stay in force in every case.
  LabTestbed(CaseQueue& queue, LabInfo lab, const Scenario& scenario,
             const std::vector<Fault>& standing = {});

  [[nodiscard]] Result blank_result() const override;
  void announce(const std::vector<Case>& cases, const std::string& label) override;
  std::size_t first_ready(const std::vector<const Case*>& waiting) override;
  CaseResult measure(const Case& trial) override;
  [[nodiscard]] const Fabric* fabric() const override { return &lab_.fabric; }
  [[nodiscard]] std::vector<Fault> standing_faults() const override { return standing_; }

  /// Each workload's first run without faults, by its name. A caller that knows of an earlier run
  /// may enter it here.
  std::map<std::string, HealthyRun> healthy_runs;

 private:
  /// Adds the figures, counters and doubts of one stage to `outcome`. A stage is a group of
  /// workloads that ran at the same time.
  void read_stage(const std::vector<const Workload*>& workloads, const StageObservation& stage,
                  CaseResult& outcome) const;

  /// Marks which iterations of each workload met a fault that lasted for only part of the case.
  void add_timelines(std::span<WorkloadResult> workloads, const StageObservation& stage) const;
  /// Adds the findings, with what each costs, and the sentence that explains the case.
  void add_diagnosis(CaseResult& outcome, Evidence& evidence, const Case& trial) const;

  CaseQueue& queue_;
  LabInfo lab_;
  const Scenario& scenario_;
  std::vector<Fault> standing_;
  /// The timeouts of each workload, by its name. They are the same in every case.
  std::map<std::string, Timeouts> timeouts_;
  /// For each case's name, the ticket with which its outcome is collected from `queue_`.
  std::map<std::string, CaseQueue::Ticket> tickets_;
  /// One message for each case after which the lab did not return to its former state. Each message
  /// is added to the doubts of that case and of every case that is read after it, which marks their
  /// figures as not to be trusted.
  std::vector<std::string> lasting_doubts_;
};

}  // namespace railyard
