// Reads the names of a fabric's ports, nodes and planes, and offers the nearest for a wrong one.
#pragma once

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/fabric.hpp"

namespace railyard {

Port read_port(const Value& value, const Fabric& fabric);
/// Two ports, of two cables.
std::vector<Port> read_swapped_ports(const Value& value, const Fabric& fabric);
int read_plane(const Value& value, const Fabric& fabric);
std::string read_node(const Value& value, const Fabric& fabric);
std::string read_switch(const Value& value, const Fabric& fabric);
/// A port of a host. A host's name alone stands for its first port in the plane.
const HostPort& read_host_port(const Value& value, const Fabric& fabric, int plane);

}  // namespace railyard
