// nccl-tests' table and JSON, column for column and key for key, so that their parsers read ours.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trafficgen/runtime/options.hpp"
#include "trafficgen/runtime/roster.hpp"

namespace railyard::traffic {

/// Half of a row: out of place, or in place.
struct Timing {
  Seconds time{};
  std::optional<std::uint64_t> wrong;
  std::vector<std::vector<Seconds>> iteration_times;  ///< For each rank, with -I 1.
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

/// By nearest rank, but for the median, which is the upper one. There must be a value.
Percentiles percentiles(std::vector<double> values);
/// With as many decimals, up to two, as fit.
std::string fit_number(double value, int width);

class TableOutput {
 public:
  /// Prints the heading. Throws InputError if the JSON file cannot be written.
  TableOutput(const Options& options, const Roster& roster,
              const std::vector<std::string>& devices);
  ~TableOutput();

  void add_row(const Call& call, const Timing& out_of_place, const Timing& in_place);
  void finish();
  /// Keeps the rows so far in the JSON file.
  void abandon(const std::string& error);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace railyard::traffic
