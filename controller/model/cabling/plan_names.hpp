// A plan and a device often spell the same node or port differently, as in "Ethernet1/1" and
// "Et1/1". PlanNames finds the plan's name for what a device, or a file's name, calls it.
#pragma once

#include <optional>

#include "controller/model/cabling/records.hpp"

namespace railyard {

class PlanNames {
 public:
  explicit PlanNames(const CablingPlan& plan);

  /// "Leaf1.example.com" is "leaf1", but "leaf1.east" is not "leaf1.west". Absent if several fit.
  [[nodiscard]] std::optional<std::string> node(std::string_view name) const;
  /// "Et1/1" is "Ethernet1/1". Absent if several fit.
  [[nodiscard]] std::optional<Port> port(const std::string& node, std::string_view name) const;
  /// Whether the node's planned ports are named in this way, as "swp9" is where there is a "swp1".
  [[nodiscard]] bool names_ports_like(const std::string& node, std::string_view name) const;
  /// The far end of the port's planned cable, or null.
  [[nodiscard]] const Port* peer(const Port& port) const;

 private:
  /// "Ethernet1/1" is "ethernet" and "1/1".
  struct PortName {
    std::string name;
    std::string type;
    std::string number;
  };

  static PortName parse(std::string_view name);
  static bool same_type(const PortName& a, const PortName& b);

  std::string prefix_;
  std::multimap<std::string, std::string> nodes_;  ///< By the part before the first dot.
  std::map<std::string, std::vector<PortName>> ports_;
  std::map<Port, Port> peers_;
};

bool is_management_port(std::string_view name);

}  // namespace railyard
