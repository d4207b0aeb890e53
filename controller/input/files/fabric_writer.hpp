// Writes the shape and the rates of a fabric as a fabric file.
#pragma once

#include "controller/model/fabric/clos.hpp"

namespace railyard {

/// The cause and the remedy, if no fabric file can describe it.
std::optional<std::string> beyond_fabric_files(const ClosSpec& spec);

std::string fabric_toml(const ClosSpec& spec);

}  // namespace railyard
