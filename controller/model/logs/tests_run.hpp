// One run of an nccl-tests program, or of railyard-trafficgen.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"
#include "controller/model/logs/log_warning.hpp"

namespace railyard {

/// In the units of the table, so that its figures pass through unchanged.
struct TestsTiming {
  double time_us = 0;
  double algbw_GBps = 0;
  double busbw_GBps = 0;
  std::optional<double> wrong;  ///< Absent where the values were not checked, or not counted.
};

struct TestsRow {
  std::uint64_t line = 0;
  Bytes size;
  std::uint64_t count = 0;
  std::string datatype;
  std::string op = "none";
  int root = -1;
  TestsTiming out_of_place;
  std::optional<TestsTiming> in_place;
};

struct TestsRun {
  std::uint64_t line = 0;
  std::string program;  ///< "nccl-tests 2.17.6", where the run says.
  /// One name, or all that fit the rows of a run that does not name its collective.
  std::vector<std::string> collectives;
  bool inferred = false;
  std::optional<int> ranks;  ///< Of one communicator.
  int groups = 1;            ///< Communicators that ran side by side.
  std::vector<std::string> hosts;
  std::optional<int> iterations;
  std::optional<bool> validated;
  bool cpu_time = false;  ///< The times are those of launching the calls, not of finishing them.
  std::vector<TestsRow> rows;
  bool complete = false;
  std::optional<std::uint64_t> out_of_bounds;
  std::optional<double> average_busbw_GBps;
};

/// Old versions print a blank "redop" for all-to-all, and no such column for all-gather.
enum class OpColumn { filled, blank, absent };

/// "alltoall_perf" or "/opt/all_reduce_perf_mpi" in our spelling; empty for any other word.
std::string collective_of_program(std::string_view program);
/// The collectives that could have printed the rows.
std::vector<std::string> infer_collectives(const TestsRun& run, OpColumn column);
/// "all_reduce", "all_reduce or send_recv" or "unknown collective".
std::string collective_label(const TestsRun& run);
/// Warns of an unknown collective, wrong values and CPU times.
void review_run(const TestsRun& run, LogWarnings& warnings);

}  // namespace railyard
