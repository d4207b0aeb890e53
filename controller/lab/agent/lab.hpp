// A running lab: launched, converged, shaped, and with an RDMA device on each host port.
#pragma once

#include "controller/lab/agent/faults/injector.hpp"
#include "controller/lab/agent/nodes/launcher.hpp"
#include "controller/lab/agent/survey/surveyor.hpp"

namespace railyard {

/// Destruction removes all of it.
class Lab {
 public:
  Lab(StartRequest request, const Progress& progress);

  [[nodiscard]] const LabInfo& info() const { return info_; }
  LabStatus status();
  Survey survey(const Progress& progress);
  /// Replaces the faults that stay in force between cases, and waits for routing to follow.
  void set_faults(const std::vector<Fault>& faults);
  /// Injects, runs the stages, and heals. If `cancel` becomes readable it heals and throws.
  CaseObservation run_case(const CaseRequest& request, const Progress& progress, int cancel);
  /// May be called while another thread uses the lab.
  [[nodiscard]] Command command_for(const ExecRequest& request) const;

 private:
  /// Removes what the lab keeps in the initial namespace, once the nodes are gone.
  struct Footprint {
    std::string lab;
    ~Footprint();
  };

  Health probe_health();

  StartRequest request_;
  LabInfo info_;
  Footprint footprint_;
  std::unique_ptr<Deployment> deployment_;
  Nodes nodes_;
  std::optional<Daemons> daemons_;
  /// At the last status, which only a lab that stays up is asked for: its user may stop daemons.
  std::set<std::string> known_stopped_;
  std::optional<Routing> routing_;
  std::vector<HostPort> host_ports_;
  std::optional<PatchPanel> panel_;
  std::vector<Shadow> shadows_;
  std::optional<LabParts> parts_;
  std::optional<Injector> injector_;
  std::optional<Surveyor> surveyor_;
};

}  // namespace railyard
