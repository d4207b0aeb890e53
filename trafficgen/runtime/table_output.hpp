// Many scripts parse the output of nccl-tests, NVIDIA's benchmarks of collectives. So that they can
// read the traffic generator's output too, a TableOutput prints the same table, and writes JSON
// with the same keys.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trafficgen/runtime/options.hpp"
#include "trafficgen/runtime/roster.hpp"

namespace railyard::traffic {

/// The result for half of a row. A row has one run with separate input and output buffers (out of
/// place), and one with a single buffer (in place).
struct Timing {
  Seconds time{};
  std::optional<std::uint64_t> wrong;
  /// Each process's time for each iteration. The times are recorded only with `railyard-trafficgen
  /// --per_iter_timing 1`.
  std::vector<std::vector<Seconds>> iteration_times;
};

struct Percentiles {
  double least = 0;
  double most = 0;
  double mean = 0;
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
  double deviation = 0;
};

/// Summarises the values, of which there must be at least one. p95 and p99 use the nearest-rank
/// method. Of two middle values, p50 is the upper one.
Percentiles percentiles(std::vector<double> values);
/// Formats a number in `width` columns, with as many decimals as fit, up to two.
std::string fit_number(double value, int width);

class TableOutput {
 public:
  /// Prints the heading. Throws InputError if the JSON file cannot be written.
  TableOutput(const Options& options, const Roster& roster,
              const std::vector<std::string>& devices);
  ~TableOutput();

  void add_row(const Call& call, const Timing& out_of_place, const Timing& in_place);
  void finish();
  /// Ends a run that failed, by writing the rows so far and the error to the JSON file.
  void abandon(const std::string& error);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace railyard::traffic
