// Measures whether a change to a config alters reachability or ECMP width, without any help from
// the gate. It restarts one switch's FRR with the change in a copy of the healthy lab, and compares
// the kernels' routes and the hosts' pings with the healthy ones.
#pragma once

#include <map>

#include "benchmarks/gate/mutator.hpp"
#include "controller/lab/launch/sandbox_lab.hpp"

namespace railyard {

class Truth {
 public:
  explicit Truth(const LabSource& lab);

  /// Returns true if the change alters routing with every switch up, or with any one spine down.
  /// Several threads may call it at once.
  [[nodiscard]] bool alters_routing(const Change& change) const;

 private:
  struct Routes {
    /// The number of next hops from each switch to each host port.
    std::map<std::pair<std::string, Port>, std::size_t> widths;
    std::vector<std::string> pings_lost;
    bool operator==(const Routes&) const = default;
  };

  [[nodiscard]] Routes routes_under(AgentLink& agent, const std::vector<Fault>& faults) const;

  const Fabric& fabric_;
  SiteOptions site_;
  SavedLab saved_;
  /// The healthy routes: first without a fault, and then with each spine down.
  std::vector<std::pair<std::vector<Fault>, Routes>> healthy_;
};

}  // namespace railyard
