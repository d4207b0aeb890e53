// One file often names another: a scenario names its fabric, and a fabric its QoS profile. This
// resolves such a name, and helps the user when there is no such file.
#pragma once

#include <filesystem>

#include "controller/input/document/document.hpp"

namespace railyard {

/// The file that `value` names, relative to `folder`. If it is missing, the error offers the
/// nearest name in the same folder.
std::filesystem::path read_path(const Value& value, const std::filesystem::path& folder);

/// Judges by the extension alone.
bool is_containerlab_file(const std::filesystem::path& file);

}  // namespace railyard
