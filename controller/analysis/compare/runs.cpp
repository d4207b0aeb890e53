#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/analysis/compare/comparison.hpp"
#include "controller/analysis/compare/matching.hpp"

namespace railyard {
namespace {

bool same_collective(const TestsRun& one, const TestsRun& other) {
  return one.collectives == other.collectives;
}

bool same_job(const TestsRun& one, const TestsRun& other) {
  return same_collective(one, other) && one.ranks == other.ranks;
}

/// A file may hold a failed attempt as well as its retry, so finished runs are paired first.
bool same_finished_job(const TestsRun& one, const TestsRun& other) {
  return same_job(one, other) && one.complete && other.complete;
}

bool could_be_same_collective(const TestsRun& one, const TestsRun& other) {
  return one.collectives.empty() || other.collectives.empty() ||
         std::ranges::find_first_of(one.collectives, other.collectives) != one.collectives.end();
}

bool same_size(const TestsRow& one, const TestsRow& other) { return one.size == other.size; }

bool same_call(const TestsRow& one, const TestsRow& other) {
  return same_size(one, other) && one.datatype == other.datatype && one.op == other.op &&
         one.root == other.root;
}

std::string describe_run(const TestsRun& run) {
  return fmt::format("the {} run{}", collective_label(run),
                     run.line > 0 ? fmt::format(" at line {}", run.line) : "");
}

void list_sizes(const std::string& label, const std::vector<const TestsRow*>& rows,
                std::vector<std::string>& list) {
  std::vector<std::string> sizes;
  for (const TestsRow* row : rows) {
    // nccl-tests rounds sizes to whole blocks. Two such sizes could look alike if abbreviated.
    const bool is_round = row->size.count % 1024 == 0 && row->size.count > 0;
    sizes.push_back(is_round ? to_string(row->size) : fmt::format("{} B", row->size.count));
  }
  if (!sizes.empty()) {
    list.push_back(fmt::format("{} at {}", label, join(sizes, ", ")));
  }
}

void warn_of_changes(const RunPair& pair, const TestsRun& before, const TestsRun& after,
                     Remarks& remarks) {
  std::vector<std::string> changes;
  const auto note = [&](const char* what, const auto& was, const auto& is) {
    if (was != is) {
      changes.push_back(fmt::format("{} was {} and is {}", what, was, is));
    }
  };
  if (before.ranks && after.ranks) {
    note("ranks", *before.ranks, *after.ranks);
    note("hosts", before.hosts.size(), after.hosts.size());
    note("groups", before.groups, after.groups);
  }
  if (!before.program.empty() && !after.program.empty()) {
    note("the program", before.program, after.program);
  }
  const auto unlike = std::ranges::find_if(
      pair.rows, [](const RowPair& row) { return !same_call(row.before, row.after); });
  if (unlike != pair.rows.end()) {
    note("the type", unlike->before.datatype, unlike->after.datatype);
    note("the operation", unlike->before.op, unlike->after.op);
    note("the root", unlike->before.root, unlike->after.root);
  }
  if (!changes.empty()) {
    remarks.warnings.push_back(
        fmt::format("the {} runs differ: {}", pair.label, join(changes, ", ")));
  }
}

RunPair compare_rows(const TestsRun& before, const TestsRun& after, Remarks& remarks) {
  const TestsRun& named = before.collectives.size() == 1 ? before : after;
  RunPair pair{
      .label = collective_label(named), .ranks_before = before.ranks, .ranks_after = after.ranks};
  if (named.collectives.size() == 1) {
    pair.collective = named.collectives.front();
  }
  const Matching<TestsRow> matching = match(before.rows, after.rows, same_call, same_size);
  list_sizes(pair.label, matching.only_old, remarks.only_old);
  list_sizes(pair.label, matching.only_new, remarks.only_new);
  double sum_of_logs = 0;
  int ratios = 0;
  for (const auto& [one, other] : matching.pairs) {
    const auto ratio = time_ratio(one->out_of_place.time_us, other->out_of_place.time_us);
    pair.rows.push_back({*one, *other, ratio});
    if (ratio && one->size.count > 0) {
      sum_of_logs += std::log(*ratio);
      ++ratios;
    }
  }
  if (ratios > 0) {
    pair.time_ratio = std::exp(sum_of_logs / ratios);
  }
  warn_of_changes(pair, before, after, remarks);
  return pair;
}

}  // namespace

LogComparison compare_runs(const std::vector<TestsRun>& before,
                           const std::vector<TestsRun>& after) {
  LogComparison comparison;
  const Matching<TestsRun> matching =
      match(before, after, same_finished_job, same_job, same_collective, could_be_same_collective);
  for (const TestsRun* run : matching.only_old) {
    comparison.remarks.only_old.push_back(describe_run(*run));
  }
  for (const TestsRun* run : matching.only_new) {
    comparison.remarks.only_new.push_back(describe_run(*run));
  }
  for (const auto& [one, other] : matching.pairs) {
    comparison.runs.push_back(compare_rows(*one, *other, comparison.remarks));
  }
  return comparison;
}

}  // namespace railyard
