// Faults name the ports, nodes and planes (parallel networks) of a fabric. These functions read
// such a name from a user's input, and check that the fabric has it. If not, they throw an
// InputError that suggests the nearest name.
#pragma once

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/fabric.hpp"

namespace railyard {

Port read_port(const Value& value, const Fabric& fabric);
/// Reads a list of two ports, which must be on different cables.
std::vector<Port> read_swapped_ports(const Value& value, const Fabric& fabric);
int read_plane(const Value& value, const Fabric& fabric);
std::string read_node(const Value& value, const Fabric& fabric);
std::string read_switch(const Value& value, const Fabric& fabric);
/// Reads a host's port. The name of a host alone stands for its first port in `plane`.
const HostPort& read_host_port(const Value& value, const Fabric& fabric, int plane);

}  // namespace railyard
