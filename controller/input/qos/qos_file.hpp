// These functions read the QoS settings (PFC, ECN and queues) of a switch or a NIC, from any
// supported vendor's file or from one of Railyard's own TOML profiles. `railyard qos` reviews
// everything that the file says, and so needs a Device. An emulated fabric needs only the simpler
// QosProfile that its ports can run.
#pragma once

#include <optional>

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/qos.hpp"

namespace railyard {

namespace qos {
struct Device;
}

/// Works out the file's vendor from its content, and reads it. Throws InputError if it cannot.
qos::Device parse_qos_device(const std::string& text, const std::string& file);
qos::Device read_qos_device(const std::filesystem::path& file);

/// Reads the QoS file that `path` names, relative to `folder`, and reduces it to a profile.
QosProfile read_qos_profile(const Value& path, const std::filesystem::path& folder);

/// Reads the files that a table names in its keys `qos` (for all nodes) and `node_qos` (for the
/// nodes that differ). The table is the top level of a fabric file. If a scenario uses a
/// containerlab topology instead of a fabric file, it is the top level of the scenario's file.
/// Returns nothing if it has no `qos` key.
std::optional<FabricQos> read_fabric_qos(const Table& table, const std::filesystem::path& folder);

}  // namespace railyard
