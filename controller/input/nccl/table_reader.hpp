// A job's log mixes the tables of the nccl-tests benchmarks with the output of other programs and
// of other machines. A TableReader picks out the lines of each benchmark run, and hands them to
// that run's RunReader.
#pragma once

#include <map>

#include "controller/input/nccl/run_reader.hpp"

namespace railyard {

class TableReader {
 public:
  explicit TableReader(LogWarnings& warnings) : warnings_(warnings) {}

  void read(std::string_view line, std::uint64_t number);
  /// Ends the runs that are still open, and returns all runs in the order of their first lines.
  std::vector<TestsRun> finish();

 private:
  std::string_view take_label(std::string_view line);
  void read_figures(std::string_view text, bool before_comment);
  void read_comment(std::string_view text);
  void read_other(std::string_view line);
  RunReader& reader_for(RunPart part);

  LogWarnings& warnings_;
  std::vector<TestsRun> runs_;
  /// The unfinished runs, keyed by the label that a launcher puts before each line, such as srun's
  /// "0:". Under pdsh or srun, the runs of several machines interleave.
  std::map<std::string, RunReader> open_;
  std::string hint_;  ///< The collective in the latest command line that the log showed.

  std::uint64_t line_ = 0;
  std::string label_;     ///< The current line's label.
  std::string untagged_;  ///< The current line without Open MPI's tags.
  Words words_;
};

}  // namespace railyard
