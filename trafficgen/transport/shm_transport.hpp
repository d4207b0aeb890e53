// The scale-up domain: a sender stores straight into the receiver's memory, as over NVLink.
#pragma once

#include <optional>

#include "common/units.hpp"
#include "trafficgen/transport/connection.hpp"

namespace railyard::traffic {

/// The rank sends at no more than `rate`, and receives at no more than it. The arena must be
/// shareable, and the peers on this machine.
Transport make_shm_transport(TransportContext& context, std::optional<BitRate> rate);

}  // namespace railyard::traffic
