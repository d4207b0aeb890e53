// Looks at a running lab as an operator would, and probes it. It is told of no fault.
#pragma once

#include "controller/lab/agent/nodes/routing.hpp"
#include "controller/lab/agent/ports/patch_panel.hpp"
#include "controller/lab/agent/ports/shadow_ports.hpp"
#include "controller/lab/agent/survey/lldp.hpp"
#include "controller/system/progress.hpp"

namespace railyard {

class Surveyor {
 public:
  Surveyor(const LabParts& lab, PatchPanel& panel, Routing& routing,
           const std::vector<Shadow>& shadows)
      : lab_(lab), panel_(panel), routing_(routing), shadows_(shadows), lldp_(lab) {}

  struct Reading {
    std::vector<LinkCounters> links;
    std::vector<Interface> devices;  ///< What RDMA devices exchange with their ports.
  };
  Reading read_counters();
  /// Gives the counters of the time since `before`, and what of it was not RDMA.
  std::vector<LinkCounters> counters_since(const Reading& before, std::vector<OtherTraffic>& other);

  /// Starts LLDP ahead of the first survey.
  void meet_neighbours() { lldp_.neighbours(); }
  /// The next survey counts changes of carrier from now.
  void watch_carriers();
  /// Cables that have just carried traffic, as `recent` shows, need fewer probes.
  Survey survey(const std::vector<LinkCounters>& recent, const Progress& progress);

 private:
  std::map<Port, Interface> cabled_ports();
  std::vector<PortState> port_states();

  const LabParts& lab_;
  PatchPanel& panel_;
  Routing& routing_;
  const std::vector<Shadow>& shadows_;
  LldpClient lldp_;
  std::map<Port, Interface> watched_;
};

/// Fills in the survey's probes and loads, along its paths.
void run_probes(const LabParts& lab, PatchPanel& panel, const std::vector<LinkCounters>& recent,
                Survey& survey);

}  // namespace railyard
