// A configuration in Cisco's style is a list of top-level commands, some of which have lines under
// them. This header groups the lines, and applies the top-level commands that remove others.
#pragma once

#include "controller/input/qos/negation.hpp"

namespace railyard::qos {

/// A top-level command, such as "interface Ethernet1", and the lines that belong under it.
struct Section {
  Line head;
  std::vector<Line> body;
};

/// Groups lines into sections by their indentation. Where pasted text has lost its indentation, a
/// section runs until the next command that is known to begin one. A range of interfaces becomes
/// one section for each. What a later top-level "no" or "default" removes is left out.
std::vector<Section> sections_of(const std::vector<Line>& lines, IsSetting& is_setting);

/// Returns what a section defines, such as "policy-map qos", "class-map queuing", "profile",
/// "access-list", "wred-policy" or "dscp-tc". The result is empty for any other section.
std::string defined_type(const Line& head);

}  // namespace railyard::qos
