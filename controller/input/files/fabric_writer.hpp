// `railyard plan fabric` designs a network, and can save it as a fabric file for other commands to
// use. This writes the network's shape and rates as the TOML of such a file.
#pragma once

#include "controller/model/fabric/clos.hpp"

namespace railyard {

/// If no fabric file can describe the network, returns a message with the cause and the remedy.
std::optional<std::string> beyond_fabric_files(const ClosSpec& spec);

std::string fabric_toml(const ClosSpec& spec);

}  // namespace railyard
