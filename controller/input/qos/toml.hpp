// Reads Railyard's own QoS profile: a short TOML file that describes switches and NICs alike, for
// users who have no vendor's configuration at hand.
#pragma once

#include <string>
#include <string_view>

#include "controller/model/fabric/qos.hpp"

namespace railyard {

/// Throws InputError for settings that cannot be modelled. It accepts settings that are merely
/// unwise, such as ECN thresholds above PFC's, because users may want to see what they do.
QosProfile parse_qos_toml(std::string_view text, const std::string& file);

}  // namespace railyard
