// What a survey of a faultless fabric would show, for tests to spoil.
#pragma once

#include "controller/analysis/diagnose/evidence.hpp"

namespace railyard {

Survey healthy_survey(const Fabric& fabric);

}  // namespace railyard
