// nccl-tests lists its ranks above the table, but people shorten that list before they share a log.
// The number of lines in it is then not the number of ranks. The rank numbers that remain give a
// lower bound, and for most collectives the rows give the number itself.
#pragma once

#include <map>
#include <set>
#include <string>

#include "controller/model/logs/tests_run.hpp"

namespace railyard {

/// The numbers of the ranks that a run lists, for each of its communicators.
using ListedRanks = std::map<std::string, std::set<int>>;

/// Returns the least number of ranks in a communicator, to help infer the collective. Returns
/// nothing if no rank is listed, or if only the first is and the rows show that there were more.
std::optional<int> least_ranks(const TestsRun& run, const ListedRanks& listed);
/// Sets the run's `ranks`, `groups` and `lists_all_ranks`, once its rows and its collective are
/// known. It warns unless the list is whole and the rows agree with it.
void count_ranks(TestsRun& run, const ListedRanks& listed, LogWarnings& warnings);

}  // namespace railyard
