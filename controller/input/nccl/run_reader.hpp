// A program of nccl-tests, NCCL's benchmark suite, prints a table with a row for each message size,
// between comments that start with "#". The table differs between versions, and a log may have lost
// or split any of its lines. A RunReader builds one run from the lines that are there. TableReader
// decides which lines belong to which run.
#pragma once

#include <span>

#include "controller/model/logs/rank_count.hpp"
#include "controller/model/logs/tests_run.hpp"
#include "controller/model/logs/words.hpp"

namespace railyard {

/// The parts of a run, in the order of printing. Any of them can be missing.
enum class RunPart { version, name, settings, devices, columns, rows, summary };

/// Returns the part of a run that a comment belongs to, given the words after its "#". Returns
/// nothing for a comment that says nothing about the run.
std::optional<RunPart> part_of_comment(const Words& words);
/// Returns the index at which a row's first three cells (size, count and type) begin, if the words
/// hold a row. A launcher such as mpirun may have put other words before them.
std::optional<std::size_t> find_row(const Words& words);

class RunReader {
 public:
  /// `line` is the number of the run's first line. `hint` is the collective named by a command line
  /// that the log showed before the run, or is empty.
  RunReader(std::uint64_t line, std::string hint, LogWarnings& warnings);

  /// Returns false if this run is already past `part`, so that the line must begin a new run.
  [[nodiscard]] bool accepts(RunPart part) const;
  [[nodiscard]] bool in_table() const;
  void read_comment(RunPart part, const Words& words, std::uint64_t line);
  void start_row(std::span<const std::string_view> words, std::uint64_t line);
  /// Adds figures to an unfinished row. nccl-tests prints a row in three pieces, and other output
  /// can come between them. Returns false if the words are not such a piece.
  bool continue_row(const Words& words, std::uint64_t line);
  TestsRun finish();

 private:
  /// A number, or nothing for "N/A".
  using Cell = std::optional<double>;

  void read_device(const Words& words);
  void read_columns(const Words& words);
  void add_cells(std::span<const std::string_view> words);
  [[nodiscard]] std::optional<TestsTiming> timing_at(std::size_t first) const;
  void end_row(bool is_last);

  LogWarnings& warnings_;
  TestsRun run_;
  std::string hint_;
  std::optional<RunPart> reached_;
  std::uint64_t last_line_ = 0;
  ListedRanks listed_;

  bool has_columns_ = false;
  bool has_root_ = false;
  /// This is true if the table has a column that counts wrong values. Old versions print the
  /// largest error there instead.
  bool counts_wrong_ = true;
  OpColumn op_column_ = OpColumn::filled;
  /// The number of timings in a row. There is one with separate send and receive buffers, and
  /// usually a second with one buffer for both.
  std::size_t timings_ = 2;
  std::size_t cells_per_timing_ = 4;

  std::optional<TestsRow> row_;  ///< The unfinished row, whose figures so far are in `cells_`.
  std::vector<Cell> cells_;
};

}  // namespace railyard
