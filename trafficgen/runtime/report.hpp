// When a job of the traffic generator ends, its first process (rank 0) holds the measurements and
// the statistics of all the others. These functions format them, as JSON for the `railyard` program
// or as a table for a person.
#pragma once

#include <string>

#include "trafficgen/runtime/rank.hpp"

namespace railyard::traffic {

/// Returns the single line of JSON that `railyard-trafficgen --report` writes for the whole job.
std::string report_line(const Rank& rank_0, const Ending& ending);
/// Returns the table that `railyard-trafficgen transfer` prints when --report is not given.
std::string transfer_table(const Rank& rank_0);

}  // namespace railyard::traffic
