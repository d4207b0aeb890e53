// An NVUE configuration comes either as "nv set" commands, or as a tree in YAML or JSON. Both forms
// say the same, so both become one list of settings. Each setting is the words that would follow
// "nv set", for one interface.
#pragma once

#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {

inline constexpr std::size_t most_nvue_interfaces = 4096;

bool is_nvue_command(const Line& line);
bool is_nvue_tree(const Source& source);

/// The settings of QoS and of links that remain after every "unset".
std::vector<Line> nvue_settings(const Source& source);

}  // namespace railyard::qos
