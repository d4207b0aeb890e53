// Junos prints its configuration either as a tree in braces or as "set" commands. Both say the
// same, so both are turned into one list of statements for junos.cpp to read. A statement is the
// words that would follow "set", and gives one value.
#pragma once

#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {

/// Returns true for a line that only a Junos configuration has.
bool is_junos(const Line& line);

/// Returns the statements under "class-of-service", "interfaces" and "firewall" that are in force.
/// It leaves out those that are deleted or inactive, and includes those of the applied groups.
std::vector<Line> junos_statements(const Source& source);

/// Returns true if a name fits a pattern such as "et-0/0/*" or, in a group, "<et-*>".
bool fits_junos_pattern(std::string pattern, const std::string& name);

}  // namespace railyard::qos
