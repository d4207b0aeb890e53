// GPUs in one scale-up domain, often one host, reach each other over a fast link such as NVLink
// instead of the network. This transport stands in for that link. The sending process copies each
// message straight into the receiving process's memory.
#pragma once

#include <optional>

#include "common/units.hpp"
#include "trafficgen/transport/connection.hpp"

namespace railyard::traffic {

/// Makes the transport for one process. If `rate` is given, it limits the process's sending and its
/// receiving separately. `context.arena`, the memory that peers write into, must be one that other
/// processes can map, and the peers must be on this machine.
Transport make_shm_transport(TransportContext& context, std::optional<BitRate> rate);

}  // namespace railyard::traffic
