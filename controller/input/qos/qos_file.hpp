// Reads a QoS file of any vendor, or one of Railyard's own profiles. `railyard qos` needs all that
// the file says, as a Device. A lab needs only the QosProfile that its ports can run.
#pragma once

#include <optional>

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/qos.hpp"

namespace railyard {

namespace qos {
struct Device;
}

/// Tells the kind of file from its content.
qos::Device parse_qos_device(const std::string& text, const std::string& file);
qos::Device read_qos_device(const std::filesystem::path& file);

/// `path` is relative to `folder`.
QosProfile read_qos_profile(const Value& path, const std::filesystem::path& folder);

/// The `qos` and `node_qos` keys of a fabric, or of a scenario beside a containerlab file.
std::optional<FabricQos> read_fabric_qos(const Table& table, const std::filesystem::path& folder);

}  // namespace railyard
