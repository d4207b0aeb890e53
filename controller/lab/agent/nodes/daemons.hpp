// A routing daemon that never started, or that crashed, would look like a fault in the emulated
// network. This class remembers which daemons of the routing suite, FRR, each node (host or switch)
// is configured to run, and checks that they do.
#pragma once

#include <set>

#include "controller/lab/agent/nodes/nodes.hpp"

namespace railyard {

class Daemons {
 public:
  explicit Daemons(const Nodes& nodes);

  [[nodiscard]] bool enabled(const std::string& node, std::string_view daemon) const;
  /// Returns a message for each daemon that has not started yet, with FRR's own complaints.
  [[nodiscard]] std::vector<std::string> start_problems() const;
  /// Returns the daemons that should run and do not, each in the form "bgpd on leaf-a1".
  [[nodiscard]] std::set<std::string> stopped() const;
  /// Returns the versions of FRR that the nodes run, with commas between them if they differ.
  [[nodiscard]] std::string versions() const;

 private:
  const Nodes& nodes_;
  std::map<std::string, std::vector<std::string>> enabled_;
};

}  // namespace railyard
