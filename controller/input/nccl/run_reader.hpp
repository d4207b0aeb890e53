// The table that nccl-tests prints differs between its versions, and a log may have lost or split
// any of its lines. A RunReader builds one run from those lines that are there.
#pragma once

#include <map>
#include <span>

#include "controller/model/logs/tests_run.hpp"
#include "controller/model/logs/words.hpp"

namespace railyard {

/// The parts of a run, in the order of printing. Any of them can be missing.
enum class RunPart { version, name, settings, devices, columns, rows, summary };

/// Takes the words after a line's "#". Returns nothing for a comment that says nothing of the run.
std::optional<RunPart> part_of_comment(const Words& words);
/// Where "size count type" stands among words that may start with a launcher's prefix.
std::optional<std::size_t> find_row(const Words& words);

class RunReader {
 public:
  /// `hint` is the collective of a command line that came before the run.
  RunReader(std::uint64_t line, std::string hint, LogWarnings& warnings);

  /// False if the part can only belong to the next run.
  [[nodiscard]] bool accepts(RunPart part) const;
  [[nodiscard]] bool in_table() const;
  void read_comment(RunPart part, const Words& words, std::uint64_t line);
  void start_row(std::span<const std::string_view> words, std::uint64_t line);
  /// A row is printed in three pieces, and other output can come between them. False if the words
  /// are no such piece.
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
  std::map<std::string, int> group_sizes_;

  bool has_columns_ = false;
  bool has_root_ = false;
  bool counts_wrong_ = true;  ///< Old versions print the largest error instead.
  OpColumn op_column_ = OpColumn::filled;
  std::size_t timings_ = 2;
  std::size_t cells_per_timing_ = 4;

  std::optional<TestsRow> row_;
  std::vector<Cell> cells_;
};

}  // namespace railyard
