// Reads a QoS profile: Railyard's own TOML, or a vendor's file.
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
