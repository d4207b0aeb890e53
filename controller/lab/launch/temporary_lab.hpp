// Provides the lab (the emulated network) for a command such as `railyard run`, and removes it
// afterwards. The command submits cases, each a run of the workloads under one set of faults. If
// the lab runs in a virtual machine whose state can be saved (a snapshot), each case gets a fresh
// copy, and the cases run in parallel. If it cannot be saved, the cases take turns in one lab.
#pragma once

#include "controller/lab/launch/lab_record.hpp"
#include "controller/lab/launch/sandbox_lab.hpp"
#include "controller/lab/protocol/case_queue.hpp"

namespace railyard {

class TemporaryLab {
 public:
  TemporaryLab(const LabSource& source, const SiteOptions& site);

  [[nodiscard]] CaseQueue& cases() const { return *cases_; }
  [[nodiscard]] const LabInfo& info() const { return saved_ ? saved_->info : shared_.info; }
  /// Returns how many cases run at once.
  [[nodiscard]] std::size_t jobs() const { return jobs_; }
  /// Returns true if each case gets a fresh copy of the lab. Without fresh copies, a fault that
  /// cannot be undone affects all later cases.
  [[nodiscard]] bool isolates_cases() const { return saved_.has_value(); }

 private:
  /// Lets a later command clean up if this process is killed. Only a lab that runs outside a
  /// virtual machine needs that.
  std::optional<LabRecord> record_;
  std::optional<SavedLab> saved_;  ///< The snapshot, if each case gets a copy.
  StartedLab shared_;              ///< The one lab, if the cases take turns.
  std::size_t jobs_ = 1;
  std::unique_ptr<CaseQueue> cases_;
};

}  // namespace railyard
