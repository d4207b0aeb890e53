// The line of JSON that --report writes for the whole job.
#pragma once

#include <string>

#include "trafficgen/runtime/rank.hpp"

namespace railyard::traffic {

std::string report_line(const Rank& rank_0, const Ending& ending);

}  // namespace railyard::traffic
