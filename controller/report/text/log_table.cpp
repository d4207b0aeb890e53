#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "common/text.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/log_report.hpp"

namespace railyard {
namespace {

std::string heading(const TestsRun& run) {
  std::string text = collective_label(run) + (run.inferred ? " (inferred)" : "");
  if (run.ranks) {
    text +=
        fmt::format(", {}{} on {}", run.groups > 1 ? fmt::format("{} groups of ", run.groups) : "",
                    counted(*run.ranks, "rank"),
                    (run.lists_all_ranks ? "" : "at least ") + counted(run.hosts.size(), "host"));
  }
  text += run.program.empty() ? "" : ", " + run.program;
  text += run.line > 0 ? fmt::format(", line {}", run.line) : "";
  text += run.validated == false ? ", not validated" : "";
  text += run.out_of_bounds > 0 ? ", WRONG VALUES" : "";
  return text + (run.complete ? "\n" : ", TRUNCATED\n");
}

std::string run_table(const TestsRun& run) {
  if (run.rows.empty()) {
    return heading(run) + "no rows\n";
  }
  std::vector<Row> rows{{"size", "type", "op", "root", "time us", "algbw GB/s", "busbw GB/s",
                         "in-place busbw", "wrong"}};
  for (const TestsRow& row : run.rows) {
    const TestsTiming& timing = row.out_of_place;
    const double wrong_in_place = row.in_place ? row.in_place->wrong.value_or(0) : 0;
    rows.push_back({to_string(row.size), row.datatype, row.op,
                    row.root < 0 ? "-" : std::to_string(row.root),
                    fmt::format("{:.2f}", timing.time_us), fmt::format("{:.2f}", timing.algbw_GBps),
                    fmt::format("{:.2f}", timing.busbw_GBps),
                    row.in_place ? fmt::format("{:.2f}", row.in_place->busbw_GBps) : "-",
                    timing.wrong ? fmt::format("{:.0f}", *timing.wrong + wrong_in_place) : "-"});
  }
  return heading(run) + align_columns(rows, "><<>>>>>>");
}

std::string calls_table(const NcclLog& log) {
  std::set<std::string_view> hosts;
  std::set<std::pair<std::string_view, std::int64_t>> processes;
  for (const NcclCommunicator& communicator : log.communicators) {
    hosts.insert(communicator.host);
    processes.emplace(communicator.host, communicator.pid);
  }
  using Kind = std::tuple<Bytes, int, std::string_view, std::string_view>;
  std::map<Kind, std::uint64_t> counts;
  for (const NcclCall& call : log.calls) {
    ++counts[{call.size, log.communicators[call.communicator].ranks, call.collective,
              call.datatype}];
  }
  std::string text =
      fmt::format("{} logged by {} on {}\n", counted(log.calls.size(), "NCCL call"),
                  counted(processes.size(), "process", "processes"), counted(hosts.size(), "host"));
  if (counts.empty()) {
    return text;
  }
  const auto volume = [](const auto& entry) {
    return static_cast<double>(std::get<Bytes>(entry.first).count) *
           static_cast<double>(entry.second);
  };
  std::vector<std::pair<Kind, std::uint64_t>> kinds(counts.begin(), counts.end());
  std::ranges::stable_sort(kinds, std::greater(), volume);
  double total = 0;
  for (const auto& entry : kinds) {
    total += volume(entry);
  }
  constexpr std::size_t most = 40;
  std::vector<Row> rows{{"collective", "ranks", "size", "type", "calls", "share of bytes"}};
  for (std::size_t i = 0; i < std::min(most, kinds.size()); ++i) {
    const auto& [size, ranks, collective, datatype] = kinds[i].first;
    rows.push_back({std::string(collective), std::to_string(ranks), to_string(size),
                    std::string(datatype), std::to_string(kinds[i].second),
                    fmt::format("{:.1f}%", total > 0 ? 100 * volume(kinds[i]) / total : 0)});
  }
  text += align_columns(rows, "<>><>>");
  if (kinds.size() > most) {
    text +=
        fmt::format("and {} more with fewer bytes; --json lists every call\n", kinds.size() - most);
  }
  return text;
}

}  // namespace

std::string log_table(const NcclLog& log) {
  std::string text;
  for (const TestsRun& run : log.runs) {
    text += (text.empty() ? "" : "\n") + run_table(run);
  }
  if (!log.calls.empty() || log.runs.empty()) {
    text += (text.empty() ? "" : "\n") + calls_table(log);
  }
  return text;
}

}  // namespace railyard
