// EOS and NX-OS write interfaces, access lists, class maps and policy maps in nearly the same way.
// SwitchConfig reads those parts once, for both, and for any other vendor with such a syntax.
#pragma once

#include "controller/input/qos/lines.hpp"

namespace railyard::qos {

struct Interface {
  std::string name;
  std::vector<Line> lines;  ///< Those of its port channel come first.
};

class SwitchConfig {
 public:
  SwitchConfig(const std::vector<Line>& lines, Device& device);

  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  /// The front ports that are not shut down.
  [[nodiscard]] std::vector<Interface> interfaces() const;
  /// `type` is that of a map, "profile" or "access-list". A repeated section is joined to the
  /// first.
  [[nodiscard]] const Section* find(const std::string& type, const std::string& name) const;
  /// As `find`, but records that it is used, or that it is missing.
  const Section* use(const std::string& type, const std::string& name);
  [[nodiscard]] Names names(const std::string& type) const;

  /// The rules of a policy map that classifies packets, in the order in which they are tried.
  std::vector<Rule> rules(const std::string& policy);
  /// Lists the definitions that no port uses, and the QoS lines outside them that are not `read`.
  void skip_rest(const std::function<bool(const Line&)>& read);

 private:
  std::bitset<dscp_count> permitted(const std::string& access_list);
  std::optional<Rule> match(const Line& line);
  std::vector<Rule> matches(const std::string& class_map);

  Device* device_;
  std::vector<Section> sections_;
  std::map<std::pair<std::string, std::string>, Section> definitions_;
  std::set<const Section*> used_;
};

/// Reads a line about the link itself: its speed, MTU or tagging. False for any other.
bool read_link(const Line& line, PortQos& port);
/// Gives `queue` the thresholds of a "random-detect" line, in which `chance` is the word before the
/// percentage. Returns false if the line also averages the queue's depth, which is not modelled.
bool read_wred(const Line& line, std::string_view chance, const PortQos& port, Queue& queue,
               Device& device);

}  // namespace railyard::qos
