// Reads a fabric file. Each key's type and range come from its row in model/fabric/fabric_keys.cpp.
// This adds the rules that tie several keys together, and the limits of a lab.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "controller/input/document/document.hpp"
#include "controller/model/fabric/clos.hpp"

namespace railyard {

struct FabricFile {
  ClosSpec spec;
  Value document;
};

FabricFile read_fabric_file(const std::filesystem::path& file, const DocumentEdit& edit = {});

/// Refuses a fabric that is sound, but too large to be rendered as a lab.
void check_lab_limits(const FabricFile& file);

// Keys that a scenario shares with a fabric.

/// Refuses a `node_qos` entry for a node that the fabric does not have.
void check_qos_nodes(const Table& table, const Fabric& fabric);
double read_dilation(const Value& value, BitRate slowest_port);

}  // namespace railyard
