// Whatever its format, a plan must hold each cable once, and put each port in only one cable. The
// readers of all the formats therefore hand their cables to a PlanBuilder, which checks this.
#pragma once

#include <optional>

#include "controller/input/cabling/cabling_files.hpp"
#include "controller/input/document/input_file.hpp"

namespace railyard {

class PlanBuilder {
 public:
  /// Names that differ only in letter case are one, spelled as it first came.
  std::string add_node(const std::string& name);
  /// A cable may be listed again, from either end.
  void add_cable(const Port& from, const Port& to, const Place& place);
  void exempt(const Port& port) { plan_.exempt.insert(spelled(port)); }
  void match_by_description(const Port& port) { plan_.described.insert(spelled(port)); }
  void add_mac(const std::string& mac, const Port& port);
  void set_node_prefix(const std::string& prefix) { plan_.node_prefix = prefix; }
  void warn(const Place& place, const std::string& problem);

  CablingPlan finish(const std::string& format, const std::string& file) &&;

 private:
  Port spelled(const Port& port);

  CablingPlan plan_;
  /// The first spelling of each node and port, by its name in lower case.
  std::map<std::string, std::string> nodes_;
  std::map<Port, std::string> ports_;
  std::map<Port, std::pair<Port, int>> far_ends_;  ///< With the line that gave each.
};

/// "leaf1:swp1", split at the first colon.
std::optional<Port> split_port(std::string_view text);

void read_dot_plan(const std::string& text, const std::string& file, PlanBuilder& plan);
void read_csv_plan(const std::string& text, const std::string& file, PlanBuilder& plan);
void read_air_plan(const std::string& text, const std::string& file, PlanBuilder& plan);
/// Reads only nodes and links, so the files that the lab would mount need not be at hand.
void read_clab_plan(const std::string& text, const std::string& file, PlanBuilder& plan);

}  // namespace railyard
