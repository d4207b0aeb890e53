// `railyard check` tests the health of a running lab (an emulated fabric), and measures the
// bandwidth of its paths. This formats the outcome as text and as JSON. The JSON is also the file
// that `check --save` keeps, for later checks to be compared with.
#pragma once

#include "controller/analysis/diagnose/checkup.hpp"
#include "controller/report/text/printout.hpp"

namespace railyard {

Printout checkup_printout(const Checkup& checkup, const Fabric& fabric);

}  // namespace railyard
