// A platform describes a kind of host: its number of GPUs, its ports and their rates. A fabric file
// (which describes a cluster's network), or `railyard plan --platform`, can name a platform instead
// of giving those values. read_platform() finds the platform's file and parses it.
#pragma once

#include "controller/input/document/document.hpp"

namespace railyard {

/// Returns the parsed platform. `name` is a built-in platform's name, or a path relative to
/// `folder`. Throws InputError for an unknown key, and leaves the values for the caller to check.
Value read_platform(const Value& name, const std::filesystem::path& folder);

}  // namespace railyard
