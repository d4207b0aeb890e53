// A cabling plan lists which port should be cabled to which. Whatever its file's format, it must
// hold each cable once, and put each port in only one cable. The readers of all the formats
// therefore hand their cables to a PlanBuilder, which checks this.
#pragma once

#include <optional>

#include "controller/input/cabling/cabling_files.hpp"
#include "controller/input/document/input_file.hpp"

namespace railyard {

class PlanBuilder {
 public:
  /// Adds a node, and returns the plan's spelling of its name. Names that differ only in letter
  /// case are the same node, and the first spelling is kept.
  std::string add_node(const std::string& name);
  /// Adds a cable, unless it is already listed from either end. Throws InputError if one of its
  /// ports has a different cable.
  void add_cable(const Port& from, const Port& to, const Place& place);
  /// Leaves the port, and any cable in it, out of the later comparison of the plan with LLDP.
  void exempt(const Port& port) { plan_.exempt.insert(spelled(port)); }
  /// Records that the plan names this port by its LLDP description, rather than its LLDP port id.
  void match_by_description(const Port& port) { plan_.described.insert(spelled(port)); }
  void add_mac(const std::string& mac, const Port& port);
  void set_node_prefix(const std::string& prefix) { plan_.node_prefix = prefix; }
  void warn(const Place& place, const std::string& problem);

  /// Returns the plan. Throws InputError if it has no cable.
  CablingPlan finish(const std::string& format, const std::string& file) &&;

 private:
  Port spelled(const Port& port);

  CablingPlan plan_;
  /// The first spelling of each node and port, by its name in lower case.
  std::map<std::string, std::string> nodes_;
  std::map<Port, std::string> ports_;
  /// Each port's far end, and the number of the line that gave it.
  std::map<Port, std::pair<Port, int>> far_ends_;
};

/// Splits text such as "leaf1:swp1" at its first colon. Returns nothing if it has no colon.
std::optional<Port> split_port(std::string_view text);

void read_dot_plan(const std::string& text, const std::string& file, PlanBuilder& plan);
void read_csv_plan(const std::string& text, const std::string& file, PlanBuilder& plan);
/// Reads a topology of NVIDIA Air, a network simulation service.
void read_air_plan(const std::string& text, const std::string& file, PlanBuilder& plan);
/// Reads only the nodes and links of a containerlab topology, so the config files that the topology
/// refers to need not exist.
void read_clab_plan(const std::string& text, const std::string& file, PlanBuilder& plan);

}  // namespace railyard
