// nccl-tests is the benchmark suite of NCCL, NVIDIA's library of collectives. Each of its programs
// times one collective, and prints a table with a row for each message size; Railyard's own
// railyard-trafficgen prints the same table. A TestsRun holds one such table. Old versions do not
// print the collective's name, so this header also has functions that infer it from the rows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/units.hpp"
#include "controller/model/logs/log_warning.hpp"

namespace railyard {

/// The figures of one measurement. They keep the table's units, so that they can be reported
/// exactly as they were printed.
struct TestsTiming {
  double time_us = 0;
  double algbw_GBps = 0;
  double busbw_GBps = 0;
  /// The number of wrong values, if the run checked and counted them.
  std::optional<double> wrong;
};

struct TestsRow {
  std::uint64_t line = 0;
  Bytes size;
  std::uint64_t count = 0;  ///< The number of elements.
  std::string datatype;
  std::string op = "none";
  int root = -1;
  TestsTiming out_of_place;             ///< Timed with separate send and receive buffers.
  std::optional<TestsTiming> in_place;  ///< Timed with one buffer for both.
};

struct TestsRun {
  std::uint64_t line = 0;
  std::string program;  ///< The program and version, such as "nccl-tests 2.17.6", if the log says.
  /// The run's collective. If the log does not name it, this lists every collective that fits the
  /// rows.
  std::vector<std::string> collectives;
  bool inferred = false;     ///< True if the run did not name its collective, and one was inferred.
  std::optional<int> ranks;  ///< The number of ranks in one communicator.
  int groups = 1;            ///< The number of communicators that ran side by side.
  std::vector<std::string> hosts;
  bool lists_all_ranks = true;  ///< If this is false, `hosts` may lack some.
  std::optional<int> iterations;
  std::optional<bool> validated;
  bool cpu_time = false;  ///< The times are those of launching the calls, not of finishing them.
  std::vector<TestsRow> rows;
  bool complete = false;  ///< The log goes on as far as the run's closing summary.
  std::optional<std::uint64_t> out_of_bounds;  ///< The summary's count of wrong values.
  std::optional<double> average_busbw_GBps;
};

/// The state of a table's "redop" column, which hints at the collective. Old versions leave it
/// blank for all-to-all, and have no such column for all-gather.
enum class OpColumn { filled, blank, absent };

/// Returns the collective that a program of nccl-tests runs: "all_to_all" for "alltoall_perf", or
/// "all_reduce" for "/opt/all_reduce_perf_mpi". The result is empty if the name lacks "_perf".
std::string collective_of_program(std::string_view program);
/// Returns the collectives that could have printed the run's rows, or none if the rows do not tell.
std::vector<std::string> infer_collectives(const TestsRun& run, OpColumn column);
/// Names the run's collective for a message: "all_reduce", "all_reduce or send_recv" or "unknown
/// collective".
std::string collective_label(const TestsRun& run);
/// Adds a warning if the run's collective is uncertain, if it computed wrong values, or if its
/// times cover only the launch of each call (see TestsRun::cpu_time).
void review_run(const TestsRun& run, LogWarnings& warnings);

}  // namespace railyard
