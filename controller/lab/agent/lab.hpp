// A lab is a running emulation of a cluster's network, in which every host and switch (a node) is a
// network namespace. This class puts one together: it launches the nodes, waits for routing to
// converge, gives each host port an RDMA device, and limits every port to its rate. The agent
// (agent.hpp), the server that owns the lab, then calls this class to serve requests. Most of the
// work is in cases: a case is one run of some workloads under one set of faults.
#pragma once

#include "controller/lab/agent/faults/injector.hpp"
#include "controller/lab/agent/nodes/launcher.hpp"
#include "controller/lab/agent/survey/surveyor.hpp"

namespace railyard {

/// The constructor returns when the lab is ready, and the destructor removes all of it.
class Lab {
 public:
  Lab(StartRequest request, const Progress& progress);

  [[nodiscard]] const LabInfo& info() const { return info_; }
  LabStatus status();
  /// Collects what an operator could find out about the lab, as input for the diagnosis that looks
  /// for faults.
  Survey survey(const Progress& progress);
  /// Replaces the faults that stay in force between cases, and waits for routing to follow.
  void set_faults(const std::vector<Fault>& faults);
  /// Runs one case: injects its faults, runs its workloads, and undoes the faults if the request
  /// says so. If the descriptor `cancel` becomes readable, it undoes them and throws.
  CaseObservation run_case(const CaseRequest& request, const Progress& progress, int cancel);
  /// Returns a command that runs inside the requested node. It is safe to call while another thread
  /// uses the lab.
  [[nodiscard]] Command command_for(const ExecRequest& request) const;

 private:
  /// Its destructor removes the lab's interfaces and rules from the initial network namespace.
  /// `footprint_` is declared before `deployment_`, so that this happens after the nodes are gone.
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
  /// The routing daemons that were not running at the last call of `status`. A user may have
  /// stopped them on purpose, so a later case does not report them as lost.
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
