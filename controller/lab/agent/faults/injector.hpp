// Moves a lab from one set of faults to another.
#pragma once

#include "controller/lab/agent/faults/active_faults.hpp"
#include "controller/lab/agent/nodes/routing.hpp"
#include "controller/lab/agent/ports/patch_panel.hpp"
#include "controller/lab/agent/ports/shadow_ports.hpp"

namespace railyard {

class Injector {
 public:
  Injector(const LabParts& lab, PatchPanel& panel, Routing& routing,
           const std::vector<Shadow>& shadows);

  /// Afterwards exactly these are in force.
  void set(const std::vector<Fault>& faults, std::uint64_t seed);
  [[nodiscard]] const std::vector<Fault>& in_force() const { return in_force_; }
  /// Reads a fault back from the kernel or from FRR.
  bool confirm(const Fault& fault);
  /// The same for every cable that no flap or configuration may have taken down.
  bool confirm_cables();

  /// Whether routing has had to follow a change since it last came to rest.
  [[nodiscard]] bool unsettled() const { return unsettled_; }
  void settle();
  /// For use while a workload runs, when there is no waiting for routes to rest.
  void follow_host_routes();
  /// Waits for the state to return, if anything has disturbed it. Gives what differs.
  std::string await(const NetworkState& before);

 private:
  const LabParts& lab_;
  PatchPanel& panel_;
  Routing& routing_;
  const std::vector<Shadow>& shadows_;
  ActiveFaults active_;
  std::vector<Fault> in_force_;
  bool unsettled_ = false;
  bool disturbed_ = false;
};

}  // namespace railyard
