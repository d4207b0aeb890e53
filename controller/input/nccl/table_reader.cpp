#include "controller/input/nccl/table_reader.hpp"

#include <algorithm>
#include <utility>

#include "common/text.hpp"

namespace railyard {
namespace {

constexpr std::size_t absent = std::string_view::npos;

/// Recognises a launcher's label: "0:" from srun, "node7:" from pdsh or "[3]" from MPICH. A
/// timestamp is not a label, because it differs from line to line.
bool is_label(std::string_view word) {
  constexpr int most_tasks = 1'000'000;
  const bool bracketed = word.starts_with('[') && word.ends_with(']');
  if (!bracketed && !word.ends_with(':')) {
    return false;
  }
  const std::string_view name =
      bracketed ? word.substr(1, word.size() - 2) : word.substr(0, word.size() - 1);
  if (name.find_first_not_of("0123456789.:-+TZ") == absent) {
    return to_number<int>(name).value_or(most_tasks) < most_tasks;
  }
  return !bracketed && name.find_first_of(":#") == absent;
}

bool reports_failure(std::string_view line) {
  for (const char* sign :
       {"Test NCCL failure", "Test CUDA failure", "Test failure", "Test timeout", "# error:"}) {
    if (line.find(sign) != absent) {
      return true;
    }
  }
  return false;
}

}  // namespace

void TableReader::read(std::string_view line, std::uint64_t number) {
  if (line.empty()) {
    return;
  }
  line_ = number;
  read_other(line);
  line = take_label(line);
  // A run that was killed in a row leaves the next one's first comment on the same line.
  const std::size_t comment = line.find('#');
  read_figures(line.substr(0, comment), comment != absent);
  if (comment != absent) {
    read_comment(line.substr(comment + 1));
  }
}

std::string_view TableReader::take_label(std::string_view line) {
  label_.clear();
  // Open MPI's --tag-output marks each piece of a line, without a space after it.
  constexpr std::string_view tag_end = "]<stdout>:";
  if (line.find(tag_end) != absent) {
    untagged_.clear();
    for (std::size_t end = 0; (end = line.find(tag_end)) != absent;) {
      const std::size_t start = std::min(line.rfind('[', end), end);
      const std::size_t rank = line.rfind(',', end);
      label_ = rank != absent && rank > start ? line.substr(rank, end - rank) : "";
      untagged_.append(line.substr(0, start)) += ' ';
      line.remove_prefix(end + tag_end.size());
    }
    untagged_ += line;
    return untagged_;
  }
  line = trim(line);
  const std::string_view first = line.substr(0, line.find(' '));
  if (is_label(first)) {
    label_ = first;
    line.remove_prefix(first.size());
  }
  return line;
}

void TableReader::read_figures(std::string_view text, bool before_comment) {
  split_words(text, words_);
  if (words_.empty()) {
    return;
  }
  const auto open = open_.find(label_);
  const bool in_table = open != open_.end() && open->second.in_table();
  const auto numbers =
      std::ranges::count_if(words_, [](auto word) { return to_number<double>(word).has_value(); });
  // Outside a table it takes more than "1 2 float" to make a row.
  if (const auto start = find_row(words_); start && (in_table || numbers >= 8)) {
    reader_for(RunPart::rows).start_row(std::span(words_).subspan(*start), line_);
  } else if (in_table && !open->second.continue_row(words_, line_) && !before_comment &&
             (numbers >= 4 || numbers == std::ssize(words_))) {
    warnings_.add(line_, "an unreadable row is left out: " + in_quotes(trim(text)));
  }
}

void TableReader::read_comment(std::string_view text) {
  split_words(text, words_);
  const std::optional<RunPart> part = part_of_comment(words_);
  if (part && (*part != RunPart::summary || open_.contains(label_))) {
    reader_for(*part).read_comment(*part, words_, line_);
  }
}

void TableReader::read_other(std::string_view line) {
  if (reports_failure(line)) {
    warnings_.add(line_, "the test reports a failure: " + quoted_message(trim(line)));
  } else if (line.find("_perf") != absent && line.find("Collective test") == absent) {
    // Scripts often echo the command line, which is all that names an old run's collective.
    split_words(line, words_);
    for (const std::string_view word : words_) {
      if (word.ends_with("_perf") || word.ends_with("_perf_mpi")) {
        hint_ = collective_of_program(word);
      }
    }
  }
}

RunReader& TableReader::reader_for(RunPart part) {
  if (const auto open = open_.find(label_); open != open_.end()) {
    if (open->second.accepts(part)) {
      return open->second;
    }
    runs_.push_back(open->second.finish());
    open_.erase(open);
  }
  return open_.try_emplace(label_, line_, std::exchange(hint_, ""), warnings_).first->second;
}

std::vector<TestsRun> TableReader::finish() {
  for (auto& [label, reader] : open_) {
    runs_.push_back(reader.finish());
  }
  open_.clear();
  std::ranges::stable_sort(runs_, {}, &TestsRun::line);
  return std::move(runs_);
}

}  // namespace railyard
