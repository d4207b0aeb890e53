// Renders the result of `railyard run` as report.html. The page opens with the verdict, then
// compares the slowdown that each set of faults caused, and then shows each in detail. It is one
// file that needs no network and runs no script, so it can be mailed or kept as a CI artifact.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

std::string result_html(const Result& result);

}  // namespace railyard
