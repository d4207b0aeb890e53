// To find a miswired cable, Railyard's diagnosis needs to know where each cable really leads. An
// operator would ask LLDP, and so does Railyard. This class runs lldpd on the nodes (the emulated
// hosts and switches), and collects their neighbour tables.
#pragma once

#include "controller/lab/agent/nodes/lab_parts.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

class LldpClient {
 public:
  explicit LldpClient(const LabParts& lab) : lab_(lab) {}

  /// Returns the neighbours, after starting lldpd wherever that is needed. Nodes that do not run
  /// Railyard's own container image are left out.
  Lldp neighbours();

 private:
  void start_daemons();
  void ask(const std::string& node);
  /// Refreshes the tables, and returns the nodes that a neighbour has not yet heard from although
  /// the cable between them is up.
  std::set<std::string> unheard();

  const LabParts& lab_;
  std::set<std::string> running_;
  /// Each node's interface indexes when its lldpd started. If they change, lldpd is restarted.
  std::map<std::string, std::vector<int>> started_with_;
  std::map<std::string, std::vector<Neighbour>> tables_;
  /// The index and the count of carrier changes of each port, when its node was last asked.
  /// Replugging a cable changes one of the two, so while both stay the same the node need not be
  /// asked again.
  std::map<std::string, std::vector<std::pair<int, int>>> asked_at_;
};

}  // namespace railyard
