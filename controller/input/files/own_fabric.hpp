// Makes the plan of a user's own lab from its topology and the names of its hosts.
#pragma once

#include "controller/input/document/input_file.hpp"
#include "controller/input/files/lab_file.hpp"

namespace railyard {

inline constexpr BitRate default_port_rate = 400_Gbps;

/// Complaints about the hosts are made at `place`.
Fabric own_fabric(const ClabTopology& topology, const LabOptions& options, const Place& place);

}  // namespace railyard
