// Finds what is wrong with a fabric from what an operator can see of it. It is never told which
// faults were injected.
//
// The diagnosis relies on thresholds, such as how slow a cable must be to be reported. Each is
// defined at the top of the file that uses it, with the source of its value. Most were chosen
// rather than measured. `scripts/bench diagnosis` scores the whole diagnosis on emulated fabrics,
// with random faults and with none, so run it after changing a threshold.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"

namespace railyard {

Diagnosis diagnose(const Evidence& evidence);

}  // namespace railyard
