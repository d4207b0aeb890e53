#include "controller/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/text.hpp"
#include "controller/report/columns.hpp"

namespace railyard {
namespace {

std::string count_or_dash(const std::optional<std::uint64_t>& count) {
  return count ? std::to_string(*count) : "-";
}

Row workload_row(const WorkloadResult& workload) {
  Row row{"",
          workload.name,
          "failed",
          "-",
          "-",
          "-",
          count_or_dash(workload.drops),
          count_or_dash(workload.retransmits)};
  if (const auto& figures = workload.figures) {
    row[2] = to_string(figures->time);
    row[3] = fmt::format("{:.2f} GB/s", gigabytes_per_second(figures->bus_bandwidth));
    row[4] = figures->efficiency ? fmt::format("{:.1f}%", *figures->efficiency * 100) : "-";
    row[5] = figures->slowdown ? fmt::format("{:.2f}x", *figures->slowdown) : "-";
  }
  return row;
}

std::string verdict_word(const CaseResult& outcome) {
  if (!outcome.doubts.empty()) {
    return "UNTRUSTED";
  }
  return outcome.failed_expectations.empty() ? "pass" : "FAIL";
}

std::string figures_table(const Result& result) {
  std::vector<Row> rows{{"case", "workload", "time", "bus bandwidth", "of wire limit", "slowdown",
                         "drops", "retransmits", "verdict"}};
  for (const CaseResult& outcome : result.cases) {
    for (const WorkloadResult& workload : outcome.workloads) {
      Row& row = rows.emplace_back(workload_row(workload));
      if (&workload == &outcome.workloads.front()) {
        row.front() = outcome.name;
        row.push_back(verdict_word(outcome));
      }
    }
  }
  return align_columns(rows, "<<>>>>>><");
}

std::string iteration_times(const WorkloadResult& workload) {
  constexpr std::size_t most_shown = 16;
  std::vector<std::string> times;
  for (const Seconds time : workload.figures->iteration_times) {
    times.push_back(to_string(time));
  }
  if (times.size() > most_shown) {
    times.resize(most_shown);
    times.emplace_back("...");
  }
  return fmt::format("{}: {}", workload.name, join(times, ", "));
}

std::string case_details(const CaseResult& outcome) {
  std::vector<Row> rows;
  const auto add = [&](const char* label, const std::string& text) {
    for (const auto& line : split(text, '\n')) {
      rows.push_back({"", std::exchange(label, ""), line});
    }
  };
  for (const FaultResult& entry : outcome.faults) {
    add("fault", describe(entry.fault));
  }
  if (outcome.health && !outcome.faults.empty()) {
    add("checks", describe(*outcome.health));
  }
  const bool transient =
      std::any_of(outcome.faults.begin(), outcome.faults.end(),
                  [](const FaultResult& entry) { return is_transient(entry.fault); });
  for (const WorkloadResult& workload : outcome.workloads) {
    if (workload.error) {
      add("error", fmt::format("{}: {}", workload.name, *workload.error));
    } else if (transient) {
      add("iterations", iteration_times(workload));
    }
  }
  add("FAIL", join(outcome.failed_expectations, "\n"));
  add("UNTRUSTED", join(outcome.doubts, "\n"));
  return rows.empty() ? "" : fmt::format("\n{}\n{}", outcome.name, align_columns(rows, "<<<"));
}

std::string heading(const Result& result) {
  const Environment& environment = result.environment;
  if (environment.on == "hardware") {
    return fmt::format("{}: measured on hardware, over {}\n\n", result.scenario,
                       environment.transport);
  }
  return fmt::format("{} on {}: measured over {} {}, in fabric time (lab time / {:g})\n\n",
                     result.scenario, result.fabric, environment.transport,
                     environment.on == "host" ? "on this host" : "in the sandbox",
                     environment.dilation);
}

std::string closing_line(const Result& result) {
  switch (verdict(result)) {
    case ExitCode::untrusted:
      return "The measurement cannot be trusted.";
    case ExitCode::fabric_at_fault:
      return "An expectation failed.";
    default:
      return result.complete ? "Every expectation held." : "The run was cut short.";
  }
}

}  // namespace

std::string describe(const Health& health) {
  const std::string pings = fmt::format("{} of {} pings answered",
                                        health.pings - std::ssize(health.pings_lost), health.pings);
  if (health.sessions == 0) {
    return pings;
  }
  return fmt::format("{} of {} BGP sessions up, {}",
                     health.sessions - std::ssize(health.sessions_down), health.sessions, pings);
}

std::string result_table(const Result& result) {
  std::string text = heading(result) + figures_table(result);
  for (const CaseResult& outcome : result.cases) {
    text += case_details(outcome);
  }
  return text + "\n" + closing_line(result) + "\n";
}

}  // namespace railyard
