// `railyard check --save FILE` records the health and the bandwidths of a running lab (an emulated
// fabric) as JSON. This reads such a file back, so that a later check can be compared with it.
#pragma once

#include "controller/model/observation/check_baseline.hpp"

namespace railyard {

/// Throws InputError if the file is not a saved check, or is that of another fabric.
CheckBaseline read_checkup(const std::string& file, const Fabric& fabric);

}  // namespace railyard
