// Finds what is wrong with a fabric from what an operator can see of it. It is never told which
// faults were injected.
//
// Each threshold stands at the top of the file that uses it, with the source of its value. Most
// were chosen rather than measured. `scripts/bench diagnosis` scores them together on random faults
// and on healthy labs, so run it after changing one.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"

namespace railyard {

Diagnosis diagnose(const Evidence& evidence);

}  // namespace railyard
