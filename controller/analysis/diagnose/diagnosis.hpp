// Finds what is wrong with a fabric from what an operator can see of it.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"

namespace railyard {

Diagnosis diagnose(const Evidence& evidence);

}  // namespace railyard
