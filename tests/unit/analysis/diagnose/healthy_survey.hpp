// Railyard diagnoses faults from a survey, which is what an operator could read from the hosts and
// switches of a network. This function builds the survey of a network without faults. A test
// changes one detail of it, and checks what the diagnosis finds.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"

namespace railyard {

Survey healthy_survey(const Fabric& fabric);

}  // namespace railyard
