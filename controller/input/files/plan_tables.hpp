// Writes a generated fabric's plan for people and for other tools.
#pragma once

#include <string>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// In the form that Graphviz and Cumulus's Prescriptive Topology Manager both read.
std::string cabling_dot(const Fabric& fabric);
std::string cabling_csv(const Fabric& fabric);
std::string addresses_csv(const Fabric& fabric);
/// For Slurm's topology/tree plugin.
std::string slurm_topology(const Fabric& fabric);

}  // namespace railyard
