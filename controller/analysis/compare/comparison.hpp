// Two measurements side by side. A time ratio is new over old, so above 1 is slower.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "controller/input/nccl/log_file.hpp"
#include "controller/model/result/figures.hpp"

namespace railyard {

/// What both kinds of comparison say besides their figures.
struct Remarks {
  std::vector<std::string> only_old;
  std::vector<std::string> only_new;
  std::vector<std::string> warnings;  ///< Why a difference may not mean what it seems to.
};

struct WorkloadFigures {
  std::string collective;
  int ranks = 0;
  Bytes size;
  std::string status;
  bool trusted = true;
  std::map<const WorkloadFigure*, double> values;

  [[nodiscard]] std::optional<double> value(const WorkloadFigure& figure) const {
    return values.contains(&figure) ? std::optional(values.at(&figure)) : std::nullopt;
  }
};

struct WorkloadPair {
  std::string name;
  WorkloadFigures before;
  WorkloadFigures after;
  std::string difference;  ///< Empty unless the two did different work.
  std::optional<double> time_ratio;
};

struct CasePair {
  std::string name;
  bool passed_before = true;
  bool passed_after = true;
  bool same_faults = true;
  std::vector<WorkloadPair> workloads;
};

struct ResultComparison {
  std::vector<CasePair> cases;
  Remarks remarks;
};

struct RowPair {
  TestsRow before;
  TestsRow after;
  std::optional<double> time_ratio;
};

struct RunPair {
  std::optional<std::string> collective;
  std::string label;
  std::optional<int> ranks_before;
  std::optional<int> ranks_after;
  std::vector<RowPair> rows;
  std::optional<double> time_ratio;  ///< The geometric mean over the rows that move data.
};

struct LogComparison {
  std::vector<RunPair> runs;
  Remarks remarks;
};

struct Comparison {
  std::string old_file;
  std::string new_file;
  std::variant<ResultComparison, LogComparison> sides;
};

/// Each path is a result.json, its folder, or an output of nccl-tests. Throws InputError.
Comparison compare_files(const std::filesystem::path& old_path,
                         const std::filesystem::path& new_path);
/// `path`, or the result.json in it if it is a folder.
std::filesystem::path result_file_at(const std::filesystem::path& path);
/// Throws InputError unless the document is a result that this version reads.
void check_is_result(const JsonInput& document, const std::string& file,
                     std::string_view otherwise);
/// "seed was 1 and is 2", for each of the keys whose values differ.
std::string describe_changes(const JsonInput& before, const JsonInput& after,
                             const std::vector<std::string>& keys);
ResultComparison compare_results(const JsonInput& before, const JsonInput& after);
LogComparison compare_runs(const std::vector<TestsRun>& before, const std::vector<TestsRun>& after);

const Remarks& remarks_of(const Comparison& comparison);
/// Leaves the warnings to the caller.
std::string comparison_table(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace railyard
