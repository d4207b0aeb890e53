// What `check` prints. Its JSON is also the file that `check --save` keeps as a baseline.
#pragma once

#include "controller/analysis/diagnose/checkup.hpp"
#include "controller/report/text/printout.hpp"

namespace railyard {

Printout checkup_printout(const Checkup& checkup, const Fabric& fabric);

}  // namespace railyard
