// A result, for a terminal.
#pragma once

#include "controller/report/result.hpp"

namespace railyard {

std::string result_table(const Result& result);
/// "16 of 16 BGP sessions up, 112 of 112 pings answered"
/// Each with its evidence and remedy, indented.
std::string findings_text(const std::vector<Finding>& findings, const char* label = "finding");
std::string describe(const Health& health);

}  // namespace railyard
