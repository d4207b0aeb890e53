// Arista EOS and Cisco NX-OS write interfaces, access lists, class maps and policy maps in nearly
// the same way, and Dell Enterprise SONiC is close to them. SwitchConfig reads those parts of a
// running-config for their readers, with every "no" and "default" line applied.
#pragma once

#include "controller/input/qos/sections.hpp"

namespace railyard::qos {

struct Interface {
  std::string name;
  std::vector<Line> lines;  ///< The interface's settings, preceded by those of its port channel.
};

class SwitchConfig {
 public:
  SwitchConfig(const std::vector<Line>& lines, Device& device, IsSetting& is_setting);

  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  /// Returns the Ethernet ports that are not shut down. A port channel (a link aggregation group)
  /// is listed only if it has no member port; otherwise its members carry its settings.
  [[nodiscard]] std::vector<Interface> interfaces() const;
  /// Returns the section that defines `name`, or null. `type` is as defined_type() gives it. If the
  /// file defines a name twice, the section holds the lines of both definitions.
  [[nodiscard]] const Section* find(const std::string& type, const std::string& name) const;
  /// Works like `find`, but also records that the definition is used. If the file lacks the
  /// definition, the name is added to Device::undefined.
  const Section* use(const std::string& type, const std::string& name);
  [[nodiscard]] Names names(const std::string& type) const;

  /// Returns the rules of a policy map that classifies packets, in the order in which they are
  /// tried.
  std::vector<Rule> rules(const std::string& policy);
  /// Records in the device what its reader left unmodelled: the profiles and policies that no port
  /// uses, and the QoS lines outside ports and definitions for which `read` returns false.
  void skip_rest(const std::function<bool(const Line&)>& read);

 private:
  std::bitset<dscp_count> permitted(const std::string& access_list);
  std::optional<Rule> match(const Line& line);
  std::vector<Rule> matches(const std::string& class_map);

  void check_interfaces() const;

  Device* device_;
  IsSetting* is_setting_;
  std::vector<Section> sections_;
  std::map<std::pair<std::string, std::string>, Section> definitions_;
  std::set<const Section*> used_;
};

/// Returns true for "no shutdown" and "no switchport", which are settings on every such switch.
bool is_link_setting(const Line& line);
/// Reads a line about the link itself: its speed, MTU or VLAN tagging. Returns false for any other
/// line.
bool read_link(const Line& line, PortQos& port);
/// Gives `queue` the thresholds of a "random-detect" line, which configures WRED. `chance` is the
/// vendor's keyword that comes before the marking probability. Returns false if the line also
/// averages the queue's depth, which is not modelled.
bool read_wred(const Line& line, std::string_view chance, const PortQos& port, Queue& queue,
               Device& device);

}  // namespace railyard::qos
