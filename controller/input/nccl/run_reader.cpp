#include "controller/input/nccl/run_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "common/text.hpp"

namespace railyard {
namespace {

bool has(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

bool begins(const Words& words, std::initializer_list<std::string_view> start) {
  return words.size() >= start.size() && std::equal(start.begin(), start.end(), words.begin());
}

bool is_cell(std::string_view word) { return word == "N/A" || to_number<double>(word); }

bool is_time_column(std::string_view word) { return word == "time" || word == "cputime"; }

/// Also accepts names such as "fp4", so that a type that NCCL adds later still makes a row.
bool is_type(std::string_view word) {
  return nccl_type(word) || word == "char" || word == "int" || word.starts_with("fp") ||
         (word.size() > 1 && word[0] == 'f' &&
          std::isdigit(static_cast<unsigned char>(word[1])) != 0);
}

}  // namespace

std::optional<RunPart> part_of_comment(const Words& words) {
  if (begins(words, {"nccl-tests", "version"}) ||
      begins(words, {"railyard-trafficgen", "version"})) {
    return RunPart::version;
  }
  if (begins(words, {"Collective", "test", "starting:"})) {
    return RunPart::name;
  }
  if (begins(words, {"nThread"})) {
    return RunPart::settings;
  }
  if (begins(words, {"Rank"}) && has(words, "Pid")) {
    return RunPart::devices;
  }
  if (has(words, "type") && has(words, "algbw") && has(words, "busbw")) {
    return RunPart::columns;
  }
  if (begins(words, {"Out", "of", "bounds"}) || begins(words, {"Avg", "bus", "bandwidth"})) {
    return RunPart::summary;
  }
  return std::nullopt;
}

std::optional<std::size_t> find_row(const Words& words) {
  for (std::size_t at = 0; at + 2 < words.size(); ++at) {
    if (to_number<std::uint64_t>(words[at]) && to_number<std::uint64_t>(words[at + 1]) &&
        is_type(words[at + 2])) {
      return at;
    }
  }
  return std::nullopt;
}

RunReader::RunReader(std::uint64_t line, std::string hint, LogWarnings& warnings)
    : warnings_(warnings), run_{.line = line}, hint_(std::move(hint)), last_line_(line) {}

bool RunReader::accepts(RunPart part) const {
  const bool repeats = part == RunPart::devices || part >= RunPart::rows;
  return part > reached_ || (part == reached_ && repeats);
}

bool RunReader::in_table() const {
  return reached_ == RunPart::columns || reached_ == RunPart::rows;
}

void RunReader::read_comment(RunPart part, const Words& words, std::uint64_t line) {
  end_row(false);
  reached_ = part;
  last_line_ = line;
  switch (part) {
    case RunPart::version: {
      const std::string_view version = word_after(words, "version");
      run_.program = fmt::format("{} {}", words.front(), version.substr(0, version.find(',')));
      break;
    }
    case RunPart::name:
      if (auto name = collective_of_program(word_after(words, "starting:")); !name.empty()) {
        run_.collectives = {std::move(name)};
      }
      break;
    case RunPart::settings:
      // "warmup iters: 5 iters: 20 agg iters: 1"
      for (std::size_t at = 1; at + 1 < words.size(); ++at) {
        if (words[at] == "iters:" && to_number<double>(words[at - 1])) {
          run_.iterations = to_number<int>(words[at + 1]);
        }
      }
      if (const auto checks = to_number<int>(word_after(words, "validation:"))) {
        run_.validated = *checks > 0;
      }
      break;
    case RunPart::devices:
      read_device(words);
      break;
    case RunPart::columns:
      read_columns(words);
      break;
    case RunPart::summary:
      run_.complete = true;
      if (words.front() == "Avg") {
        run_.average_busbw_GBps = to_number<double>(word_after(words, ":"));
      } else {
        run_.out_of_bounds = to_number<std::uint64_t>(word_after(words, ":"));
      }
      break;
    case RunPart::rows:
      break;
  }
}

void RunReader::read_device(const Words& words) {
  if (const auto rank = to_number<int>(word_after(words, "Rank")); rank >= 0) {
    listed_[std::string(word_after(words, "Group"))].insert(*rank);
  }
  const std::string_view host = word_after(words, "on");
  if (!host.empty() &&
      std::find(run_.hosts.rbegin(), run_.hosts.rend(), host) == run_.hosts.rend()) {
    run_.hosts.emplace_back(host);
  }
}

void RunReader::read_columns(const Words& words) {
  has_columns_ = true;
  has_root_ = has(words, "root");
  counts_wrong_ = has(words, "#wrong");
  run_.cpu_time = has(words, "cputime");
  op_column_ = has(words, "redop") || has(words, "op") ? OpColumn::filled : OpColumn::absent;
  const auto first = std::ranges::find_if(words, is_time_column);
  if (first != words.end()) {
    const auto second = std::find_if(first + 1, words.end(), is_time_column);
    timings_ = second == words.end() ? 1 : 2;
    cells_per_timing_ = std::max<std::size_t>(second - first, 4);
  }
}

void RunReader::start_row(std::span<const std::string_view> words, std::uint64_t line) {
  end_row(false);
  reached_ = RunPart::rows;
  last_line_ = line;
  row_ = TestsRow{.line = line,
                  .size = {*to_number<std::uint64_t>(words[0])},
                  .count = *to_number<std::uint64_t>(words[1]),
                  .datatype = std::string(words[2])};
  words = words.subspan(3);
  if (!words.empty() && std::isalpha(static_cast<unsigned char>(words[0][0])) != 0) {
    row_->op = words[0];
    words = words.subspan(1);
  } else if (has_columns_ && op_column_ == OpColumn::filled && !words.empty()) {
    op_column_ = OpColumn::blank;
  }
  cells_.clear();
  add_cells(words);
}

bool RunReader::continue_row(const Words& words, std::uint64_t line) {
  const auto first = std::ranges::find_if(words, is_cell);
  if (!row_ || std::find_if_not(first, words.end(), is_cell) - first < 4) {
    return false;
  }
  last_line_ = line;
  add_cells({first, words.end()});
  return true;
}

void RunReader::add_cells(std::span<const std::string_view> words) {
  for (auto word = words.begin(); word != words.end() && is_cell(*word); ++word) {
    cells_.push_back(to_number<double>(*word));
  }
  if (!has_columns_) {
    has_root_ = cells_.size() % 4 == 1;
  }
  if (cells_.size() >= (has_root_ ? 1 : 0) + timings_ * cells_per_timing_) {
    end_row(false);
  }
}

std::optional<TestsTiming> RunReader::timing_at(std::size_t first) const {
  if (cells_.size() < first + cells_per_timing_ || !cells_[first] || !cells_[first + 1] ||
      !cells_[first + 2] || !std::isfinite(*cells_[first]) || *cells_[first] < 0) {
    return std::nullopt;
  }
  return TestsTiming{*cells_[first], *cells_[first + 1], *cells_[first + 2],
                     counts_wrong_ ? cells_[first + 3] : std::nullopt};
}

void RunReader::end_row(bool is_last) {
  if (!row_) {
    return;
  }
  TestsRow row = *std::exchange(row_, std::nullopt);
  const std::size_t first = has_root_ ? 1 : 0;
  const std::size_t expected = first + timings_ * cells_per_timing_;
  const auto out_of_place = timing_at(first);
  row.in_place = timing_at(first + cells_per_timing_);
  const bool whole = cells_.size() == expected && (row.in_place || timings_ == 1);
  // A short row is usable only if it stops after its first timing, or is the run's last. Otherwise
  // there is no telling which of its figures is missing.
  const bool cut =
      cells_.size() < expected && (is_last || cells_.size() == first + cells_per_timing_);
  const double root = has_root_ && !cells_.empty() ? cells_[0].value_or(NAN) : -1;
  if (!out_of_place || !(whole || cut) || !(root >= -1 && root < 1e9 && root == std::floor(root))) {
    warnings_.add(row.line,
                  fmt::format("the row of size {} is left out: {}", row.size.count,
                              cells_.size() == expected
                                  ? "a figure is not what its column holds"
                                  : fmt::format("it has {} readable figures where {} are expected",
                                                cells_.size(), expected)));
    return;
  }
  if (cut) {
    warnings_.add(
        row.line,
        fmt::format("the row of size {} is cut short: it has no in-place figures", row.size.count));
  }
  row.root = static_cast<int>(root);
  row.out_of_place = *out_of_place;
  run_.rows.push_back(std::move(row));
}

TestsRun RunReader::finish() {
  end_row(true);
  run_.ranks = least_ranks(run_, listed_);
  if (run_.collectives.empty()) {
    run_.collectives = infer_collectives(run_, op_column_);
    if (!hint_.empty() &&
        (run_.collectives.empty() || std::ranges::count(run_.collectives, hint_) > 0)) {
      run_.collectives = {hint_};
    }
    run_.inferred = run_.collectives.size() == 1;
  }
  count_ranks(run_, listed_, warnings_);
  if (!run_.complete) {
    warnings_.add(last_line_,
                  fmt::format("the {} run from line {} is truncated: it stops here, after {}",
                              collective_label(run_), run_.line, counted(run_.rows.size(), "row")));
  }
  review_run(run_, warnings_);
  return std::move(run_);
}

}  // namespace railyard
