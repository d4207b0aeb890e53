// A cabling plan and a device often spell the same node or port differently, as in "Ethernet1/1"
// and "Et1/1". PlanNames takes a name as it appears in LLDP, or in the name of a dump's file, and
// finds the plan's name for the same thing.
#pragma once

#include <optional>

#include "controller/model/cabling/records.hpp"

namespace railyard {

class PlanNames {
 public:
  explicit PlanNames(const CablingPlan& plan);

  /// Returns the plan's name for a node, or nothing unless exactly one node fits. For example,
  /// "Leaf1.example.com" fits "leaf1", but "leaf1.east" does not fit "leaf1.west".
  [[nodiscard]] std::optional<std::string> node(std::string_view name) const;
  /// Returns the node's planned port that `name` stands for, or nothing unless exactly one port
  /// fits. For example, "Et1/1" fits "Ethernet1/1".
  [[nodiscard]] std::optional<Port> port(const std::string& node, std::string_view name) const;
  /// Returns true if `name` is in the same style as one of the node's planned ports. For example,
  /// "swp9" is in the style of "swp1".
  [[nodiscard]] bool names_ports_like(const std::string& node, std::string_view name) const;
  /// Returns the far end of the port's planned cable, or null if the plan has no cable there.
  [[nodiscard]] const Port* peer(const Port& port) const;

 private:
  /// A port's name, taken apart: "Ethernet1/1" has the type "ethernet" and the number "1/1".
  struct PortName {
    std::string name;
    std::string type;
    std::string number;
  };

  static PortName parse(std::string_view name);
  static bool same_type(const PortName& a, const PortName& b);

  std::string prefix_;
  /// The plan's node names, keyed by their part before the first dot.
  std::multimap<std::string, std::string> nodes_;
  std::map<std::string, std::vector<PortName>> ports_;
  std::map<Port, Port> peers_;
};

/// Returns true for the names that vendors give to management ports, such as "eth0" and "mgmt0".
bool is_management_port(std::string_view name);

}  // namespace railyard
