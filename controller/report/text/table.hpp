// A result, for a terminal.
#pragma once

#include <span>

#include "controller/model/result/result.hpp"
#include "controller/report/text/columns.hpp"

namespace railyard {

std::string result_table(const Result& result);
/// The part of that which is about one case.
std::string case_table(const Result& result, const CaseResult& outcome);

struct FiguresTable {
  std::vector<Row> rows;  ///< The titles, and then one for each workload.
  std::string alignment;  ///< As align_columns() takes it.
};

FiguresTable figures_table(const Result& result, std::span<const CaseResult> cases);
/// What ran where, and on a second line any earlier run that it is held against.
std::string describe_measurement(const Result& result);
/// Each with its evidence and remedy, indented.
std::string findings_text(const std::vector<Finding>& findings, const char* label = "finding");
/// "ring: 2 pairs of ranks lost plane a in iteration 3"
std::vector<std::string> describe_failovers(const WorkloadResult& workload);
/// Lines for the terminal about a case's drops, marks and pauses.
std::vector<std::string> describe_queues(const CaseResult& outcome, const Environment& environment);
/// "16 of 16 BGP sessions up, 112 of 112 pings answered"
std::string describe(const Health& health);

}  // namespace railyard
