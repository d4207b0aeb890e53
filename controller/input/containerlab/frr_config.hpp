// Writes FRR's files, in the syntax that versions 8.4 to 10 share.
#pragma once

#include <string>
#include <vector>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// The most ECMP paths that Debian's build of FRR takes.
inline constexpr int frr_max_paths = 256;

std::string frr_config(const Fabric& fabric, const Node& node);

/// /etc/frr/daemons, with zebra and the given daemons switched on.
std::string frr_daemons(const std::vector<std::string>& daemons);

}  // namespace railyard
