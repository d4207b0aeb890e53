// Railyard generates a fabric (a cluster's network) from a short description. People who then build
// that fabric need its cabling and addresses as lists, and other tools need them in their own
// formats. These functions return the content of those files, which `railyard render` writes.
#pragma once

#include <string>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// Returns the cables as a DOT graph, which Graphviz and Cumulus's Prescriptive Topology Manager
/// both read.
std::string cabling_dot(const Fabric& fabric);
std::string cabling_csv(const Fabric& fabric);
std::string addresses_csv(const Fabric& fabric);
/// Returns a topology.conf for Slurm's topology/tree plugin.
std::string slurm_topology(const Fabric& fabric);

}  // namespace railyard
