// Which of FRR's daemons each node should run, and whether it does.
#pragma once

#include <set>

#include "controller/lab/agent/nodes/nodes.hpp"

namespace railyard {

class Daemons {
 public:
  explicit Daemons(const Nodes& nodes);

  [[nodiscard]] bool enabled(const std::string& node, std::string_view daemon) const;
  /// A line for each that has yet to start, with what FRR has said.
  [[nodiscard]] std::vector<std::string> start_problems() const;
  /// "bgpd on leaf-a1"
  [[nodiscard]] std::set<std::string> stopped() const;

 private:
  const Nodes& nodes_;
  std::map<std::string, std::vector<std::string>> enabled_;
};

}  // namespace railyard
