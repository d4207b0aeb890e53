// A lab for a scenario's cases, which ends with the command.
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
  /// How many cases run at once.
  [[nodiscard]] std::size_t jobs() const { return jobs_; }
  /// Whether each case gets a fresh copy of the lab. Otherwise one that does not heal taints it.
  [[nodiscard]] bool isolates_cases() const { return saved_.has_value(); }

 private:
  std::optional<LabRecord> record_;  ///< Only on the host.
  std::optional<SavedLab> saved_;
  StartedLab shared_;
  std::size_t jobs_ = 1;
  std::unique_ptr<CaseQueue> cases_;
};

}  // namespace railyard
