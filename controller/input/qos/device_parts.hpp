// People put several devices' configurations in one file: with `cat`, or by saving a terminal
// session that visits each. Read as one device, the later settings would hide the earlier ones'
// mistakes. This header finds where each device's lines are, whatever its vendor.
#pragma once

#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {

struct DevicePart {
  std::string host;  ///< The device's name for itself, or empty if the file does not give it.
  std::vector<Line> lines;
  /// The file's text from this part's first line to its last, for the readers of JSON and YAML.
  std::string_view text;
};

/// Returns the file's parts, each with at least one line. A new part begins with another host's
/// prompt, a second host name, a repeated banner, another JSON or YAML document, or a repetition of
/// most of the configuration. Throws InputError if it is unclear where a part begins.
std::vector<DevicePart> device_parts(const Source& source);

}  // namespace railyard::qos
