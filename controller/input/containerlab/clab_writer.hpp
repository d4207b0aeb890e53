// containerlab is an open-source tool that builds a network of containers from a YAML topology
// file. This writes that file for a fabric that Railyard generated, with its nodes, cables and
// addresses.
#pragma once

#include <string>

#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// A host with several NICs gives each port a routing table of its own, and a rule that selects the
/// table by source address. For port n, counting from 0, both the table's number and the rule's
/// priority are this value plus n.
inline constexpr int first_host_port_table = 10'000;

/// Returns the text of the topology file. It refers to NODE/frr.conf and NODE/daemons for each node
/// that runs FRR, and the caller must put those files beside it.
std::string clab_file(const Fabric& fabric, const Images& images);

}  // namespace railyard
