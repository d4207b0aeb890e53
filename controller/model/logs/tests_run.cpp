#include "controller/model/logs/tests_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "controller/model/logs/words.hpp"

namespace railyard {
namespace {

/// Chooses among the collectives whose size is one block of `count` elements for each rank.
Names with_blocks(const TestsRow& row, OpColumn column) {
  if (row.root >= 0) {
    return {"gather", "scatter"};
  }
  if (row.op != "none") {
    return {"reduce_scatter"};
  }
  if (column != OpColumn::filled) {
    return {column == OpColumn::blank ? "all_to_all" : "all_gather"};
  }
  // All-to-all is never checked in place.
  if (row.out_of_place.wrong && row.in_place) {
    return {row.in_place->wrong ? "all_gather" : "all_to_all"};
  }
  return {"all_gather", "all_to_all"};
}

Names without_blocks(const TestsRow& row, std::optional<int> ranks) {
  if (row.root >= 0) {
    return {row.op == "none" ? "broadcast" : "reduce"};
  }
  if (row.op == "none") {
    return {"send_recv"};
  }
  // All-reduce and send-recv remain, because both print "sum". Bus bandwidth is 2(n-1)/n times
  // algorithm bandwidth for all-reduce, and equal to it for send-recv. On two ranks that factor is
  // 1, and the only clue left is that send-recv is never checked in place.
  const TestsTiming& timing = row.out_of_place;
  constexpr double last_digit = 0.01;
  if (std::abs(timing.busbw_GBps - timing.algbw_GBps) > last_digit / 2) {
    return {"all_reduce"};
  }
  if (timing.wrong && row.in_place) {
    return {row.in_place->wrong ? "all_reduce" : "send_recv"};
  }
  if (row.op != "sum") {
    return {"all_reduce"};
  }
  const bool factor_would_show = ranks > 2 && timing.algbw_GBps > 5 * last_digit;
  return factor_would_show ? Names{"send_recv"} : Names{"all_reduce", "send_recv"};
}

}  // namespace

std::string collective_of_program(std::string_view program) {
  program = program.substr(program.rfind('/') + 1);
  const std::size_t suffix = program.find("_perf");
  if (suffix == std::string_view::npos) {
    return "";
  }
  const std::string_view name = program.substr(0, suffix);
  if (name.starts_with("alltoall")) {
    return fmt::format("all_to_all{}", name == "alltoall" ? "" : "_" + std::string(name.substr(8)));
  }
  return name == "sendrecv" ? "send_recv" : std::string(name);
}

std::vector<std::string> infer_collectives(const TestsRun& run, OpColumn column) {
  if (run.rows.empty()) {
    return {};
  }
  const TestsRow& row = *std::ranges::max_element(run.rows, {}, &TestsRow::size);
  const std::optional<NcclType> type = nccl_type(row.datatype);
  if (!type || row.count == 0 || run.ranks == 1) {
    return {};
  }
  return row.size.count / type->bytes > row.count ? with_blocks(row, column)
                                                  : without_blocks(row, run.ranks);
}

std::string collective_label(const TestsRun& run) {
  return run.collectives.empty() ? "unknown collective" : join(run.collectives, " or ");
}

void review_run(const TestsRun& run, LogWarnings& warnings) {
  if (run.collectives.size() != 1 && !run.rows.empty()) {
    warnings.add(run.line, fmt::format("the run does not name its collective, and its rows {}",
                                       run.collectives.empty() ? "do not show it"
                                                               : "fit " + collective_label(run)));
  }
  const auto wrong = std::ranges::find_if(run.rows, [](const TestsRow& row) {
    return row.out_of_place.wrong > 0 || (row.in_place && row.in_place->wrong > 0);
  });
  if (wrong != run.rows.end() || run.out_of_bounds > 0) {
    warnings.add(wrong != run.rows.end() ? wrong->line : run.line,
                 fmt::format("the {} run computed wrong values", collective_label(run)));
  }
  if (run.cpu_time) {
    warnings.add(run.line, "the times are CPU times (-C 1), not those of the collective");
  }
}

}  // namespace railyard
