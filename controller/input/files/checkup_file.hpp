// Reads the JSON that `check --save` wrote, so that a later check can be held against it.
#pragma once

#include "controller/model/observation/check_baseline.hpp"

namespace railyard {

/// Throws InputError if the file is not a saved check, or is that of another fabric.
CheckBaseline read_checkup(const std::string& file, const Fabric& fabric);

}  // namespace railyard
