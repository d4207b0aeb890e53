// A cabling plan lists which port should be cabled to which. People keep one in many kinds of file:
// Graphviz's DOT, a spreadsheet, NVIDIA Air's JSON, a containerlab topology or Railyard's own
// fabric file. These functions read any of them, and the LLDP dumps that show where the cables
// really lead. Each throws InputError for a file that it cannot use.
#pragma once

#include <filesystem>

#include "controller/model/cabling/records.hpp"

namespace railyard {

/// Reads a plan. Its format is taken from the file's extension, or else from its content.
CablingPlan read_cabling_plan(const std::filesystem::path& file);

/// Reads what `lldpctl -f json` or `-f json0` printed on one node.
LldpDump read_lldp_dump(const std::filesystem::path& file);

/// Reads a plan and the LLDP dumps of its nodes. Each of `dumps` is NODE=FILE, a file that is named
/// after its node, or a folder of such files.
CablingRecords read_cabling(const std::filesystem::path& plan,
                            const std::vector<std::string>& dumps);

}  // namespace railyard
