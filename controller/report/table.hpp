// A result, for a terminal.
#pragma once

#include "controller/report/result.hpp"

namespace railyard {

std::string result_table(const Result& result);
/// "16 of 16 BGP sessions up, 112 of 112 pings answered"
std::string describe(const Health& health);

}  // namespace railyard
