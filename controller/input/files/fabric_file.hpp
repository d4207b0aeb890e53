// Reads a fabric's TOML description.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

struct FabricFile {
  ClosSpec spec;
  Images images;
  Value document;
};

FabricFile read_fabric_file(const std::filesystem::path& file, const DocumentEdit& edit = {});

/// Refuses a fabric that is sound, but too large to be rendered as a lab.
void check_lab_limits(const FabricFile& file);

// Keys that a scenario shares with a fabric.

/// Refuses a `node_qos` entry for a node that the fabric does not have.
void check_qos_nodes(const Table& table, const Fabric& fabric);
Bytes read_buffer(const Value& value);
double read_dilation(const Value& value, BitRate slowest_port);

}  // namespace railyard
