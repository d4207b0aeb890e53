// Reads a containerlab topology, and sorts out what the embedded launcher can make of it.
#pragma once

#include <filesystem>

#include "controller/input/containerlab/lab_folder.hpp"
#include "controller/input/document/document.hpp"
#include "controller/model/fabric/lab_source.hpp"

namespace railyard {

/// Fills all of a LabSource but `fabric` and `original_path`. `text` is the content of `file`,
/// which lies in `folder`.
LabSource read_clab(const std::string& text, const std::filesystem::path& file, LabFolder folder);

/// Refuses a name that cannot be part of the names of files and containers.
void check_lab_name(const std::string& name, const Place& place);
std::string read_image_name(const Value& value);

}  // namespace railyard
