// The JSON that `check` prints and saves, and reads back as a baseline.
#pragma once

#include "controller/analysis/diagnose/checkup.hpp"

namespace railyard {

std::string checkup_json(const Checkup& checkup, const Fabric& fabric);
/// Throws InputError, also if the file is of another fabric.
CheckBaseline read_checkup(const std::string& file, const Fabric& fabric);

}  // namespace railyard
