// A sweep as report.html: curves over its keys, or its cables by the damage that they do.
#pragma once

#include "controller/model/result/sweep.hpp"

namespace railyard {

std::string sweep_html(const Sweep& sweep);

}  // namespace railyard
