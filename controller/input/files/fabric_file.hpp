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

/// Throws InputError if the fabric, although valid, is too large to be emulated.
void check_lab_limits(const FabricFile& file);

// A scenario that names a containerlab file sets `node_qos` and `dilation` itself, so its reader
// also uses check_qos_nodes() and read_dilation().

/// Refuses a `node_qos` entry for a node that the fabric does not have.
void check_qos_nodes(const Table& table, const Fabric& fabric);
/// Reads the factor by which an emulation runs slower than the fabric. It must leave the slowest
/// port at least 1 kb/s.
double read_dilation(const Value& value, BitRate slowest_port);

}  // namespace railyard
