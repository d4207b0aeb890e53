// Writes a generated fabric as a containerlab topology.
#pragma once

#include <string>

#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// On a host with several rails, the nth port's routing table and source rule are this plus n.
inline constexpr int first_host_port_table = 10'000;

/// Expects NODE/frr.conf and NODE/daemons beside it for each switch.
std::string clab_file(const Fabric& fabric, const Images& images);

}  // namespace railyard
