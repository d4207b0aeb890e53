// A lab that stays up: a background process owns it, and passes requests from a socket to its
// agent.
#pragma once

#include "controller/lab/launch/site.hpp"

namespace railyard {

/// Returns once the lab has converged. It forks, so no other thread may be running.
void bring_up(const LabSource& source, const SiteOptions& options);

/// Ends the lab's process if it lives, and removes all that the lab made.
void take_down(const std::string& name);

class StandingLab final : public AgentLink {
 public:
  /// An empty name picks the only lab.
  explicit StandingLab(const std::string& wanted);

  [[nodiscard]] const std::string& name() const { return name_; }
  Connection connect() override;
  std::string cause_of_loss() override;

 private:
  std::string name_;
};

}  // namespace railyard
