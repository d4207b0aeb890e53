// Runs lldpd on the nodes, and asks it who is at the other end of each cable.
#pragma once

#include "controller/lab/agent/nodes/lab_parts.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

class LldpClient {
 public:
  explicit LldpClient(const LabParts& lab) : lab_(lab) {}

  /// Starts the daemons on the first call. Nodes of other images than Railyard's are left out.
  Lldp neighbours();

 private:
  void start_daemons();
  void ask(const std::string& node);
  /// Nodes that have a live cable whose other end has not been heard from.
  std::set<std::string> unheard();

  const LabParts& lab_;
  std::set<std::string> running_;
  std::map<std::string, std::vector<int>>
      started_with_;  ///< The indexes of each node's interfaces.
  std::map<std::string, std::vector<Neighbour>> tables_;
  /// Each node's ports when it was last asked. While they stay the same, so do its neighbours.
  std::map<std::string, std::vector<std::pair<int, int>>> asked_at_;
};

}  // namespace railyard
