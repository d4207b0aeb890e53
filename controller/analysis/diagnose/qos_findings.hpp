// What the counters of ASIC ports say about priorities and pauses.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"

namespace railyard {

void examine_qos(const Evidence& evidence, Diagnosis& diagnosis);

}  // namespace railyard
