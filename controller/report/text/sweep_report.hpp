// A sweep for a terminal, a spreadsheet and a script. Keys and columns are public.
#pragma once

#include "controller/model/result/sweep.hpp"

namespace railyard {

std::string sweep_table(const Sweep& sweep);
/// A row for each row of the table, with the spread of every figure.
std::string sweep_csv(const Sweep& sweep);
/// A row for each workload of each case of each point.
std::string runs_csv(const Sweep& sweep);
std::string sweep_json(const Sweep& sweep);

/// Where a point's whole result lies in the output folder: "points/3/result.json".
std::string point_file(std::size_t index);

}  // namespace railyard
