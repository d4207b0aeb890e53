// Renders the result of `railyard sweep` as report.html, a single self-contained file. A sweep runs
// a scenario many times. If it varied settings, the page shows curves over them. If it put a fault
// on each cable in turn, the page ranks the cables by the slowdown that the fault causes there.
#pragma once

#include "controller/model/result/sweep.hpp"

namespace railyard {

std::string sweep_html(const Sweep& sweep);

}  // namespace railyard
