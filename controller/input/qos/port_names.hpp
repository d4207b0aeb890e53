// A command may name many ports at once, and a later one may change only one of them, under a
// shorter name. So the readers write out each range, and compare ports by a common spelling.
#pragma once

#include "controller/input/qos/lines.hpp"

namespace railyard::qos {

inline constexpr std::size_t most_ports = 4096;

/// Writes out a list such as "Ethernet1/1-4,7/1" or "Eth1/5-1/8". A range in which more than one
/// number varies stays as it is, since only the switch knows its ports. Errors quote `line`.
Names expand_ports(const Line& line, const std::string& list);
/// Returns the same text for all spellings of an Ethernet port or a port channel, such as "Et1" and
/// "ethernet1". The result is empty for any other interface.
std::string front_port_key(const std::string& name);

}  // namespace railyard::qos
