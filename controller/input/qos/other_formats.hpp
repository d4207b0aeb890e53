// Many vendors' configurations look so much like EOS, NX-OS or Junos that a reader would accept
// them, understand a few lines, and report faults that are not there. So the formats that no reader
// covers are recognised too, in order to refuse them by name.
#pragma once

#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {

struct OtherFormat {
  std::string_view name;  ///< A phrase such as "a Dell OS10 configuration".
  Place place;            ///< The line that gives the format away.
};

/// Returns the file's format, if it is a known one that is not read. `claimed` is the strongest
/// match of a vendor. The output of a tool is no reason to refuse a session that can be read.
std::optional<OtherFormat> find_other_format(const Source& source, Sign claimed);

}  // namespace railyard::qos
