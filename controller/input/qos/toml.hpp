// Reads Railyard's own QoS profile: a short TOML file that describes switches and NICs alike, for
// users who have no vendor's configuration at hand.
#pragma once

#include <string>
#include <string_view>

#include "controller/model/fabric/qos.hpp"

namespace railyard {

/// Refuses what cannot be modelled, but not a bad choice: those are there to be rehearsed.
QosProfile parse_qos_toml(std::string_view text, const std::string& file);

}  // namespace railyard
