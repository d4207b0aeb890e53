// Tells the kind of a QoS file from its content.
#pragma once

#include "controller/input/qos/lines.hpp"

namespace railyard::qos {

enum class FileKind { profile, sonic, nvue_yaml, nvue_commands, eos, nxos, mlnx_qos };

/// Throws InputError for a file of no known kind.
FileKind kind_of(const std::vector<Line>& lines, const std::string& file);

}  // namespace railyard::qos
