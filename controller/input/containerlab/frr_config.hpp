// The switches of an emulated fabric run BGP with FRR, the open-source routing suite, and so may
// its hosts. These functions write FRR's configuration files for a node, in the syntax that FRR 8.4
// to 10 share.
#pragma once

#include <string>
#include <vector>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// The largest number of ECMP paths that Debian's build of FRR accepts.
inline constexpr int frr_max_paths = 256;

/// Returns the text of the node's /etc/frr/frr.conf.
std::string frr_config(const Fabric& fabric, const Node& node);

/// Returns the text of /etc/frr/daemons, with zebra and the given daemons switched on.
std::string frr_daemons(const std::vector<std::string>& daemons);

}  // namespace railyard
