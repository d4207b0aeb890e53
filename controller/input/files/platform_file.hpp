// Reads a platform: the shape of a host, which a fabric or a plan names.
#pragma once

#include "controller/input/document/document.hpp"

namespace railyard {

/// `name` is that of a built-in platform, or a path from `folder`. Its keys are known ones.
Value read_platform(const Value& name, const std::filesystem::path& folder);

}  // namespace railyard
