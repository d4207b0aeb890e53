// One input file often names another: an experiment's file gives the path of the file that
// describes its network, which in turn may give the path of a file of QoS settings. `read_path`
// resolves such a path, and helps the user when there is no such file.
#pragma once

#include <filesystem>

#include "controller/input/document/document.hpp"

namespace railyard {

/// Returns the file that `value` names, relative to `folder`. If there is no such file, it throws
/// an InputError that suggests the most similar name in the same folder.
std::filesystem::path read_path(const Value& value, const std::filesystem::path& folder);

/// Returns true if the file's extension is that of a containerlab topology: .yml, .yaml or .gotmpl.
bool is_containerlab_file(const std::filesystem::path& file);

}  // namespace railyard
