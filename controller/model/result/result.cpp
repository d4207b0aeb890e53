#include "controller/model/result/result.hpp"

#include <algorithm>
#include <cmath>

namespace railyard {

std::optional<double> slowdown(const Figures& figures, std::optional<Seconds> time) {
  return figures.baseline ? std::optional(time.value_or(figures.time) / *figures.baseline)
                          : std::nullopt;
}

Seconds percentile(const Figures& figures, int percent) {
  std::vector<Seconds> times = figures.iteration_times;
  std::ranges::sort(times);
  return times.at(std::max<std::size_t>((times.size() * percent + 99) / 100, 1) - 1);
}

double shared_memory_share(const WorkloadResult& workload) {
  Bytes all;
  Bytes shared;
  for (const Flow& flow : workload.flows) {
    all += flow.payload;
    shared += flow.plane ? Bytes{} : flow.payload;
  }
  return all == Bytes{} ? 0 : static_cast<double>(shared.count) / static_cast<double>(all.count);
}

std::string status_of(const WorkloadResult& workload) { return workload.error ? "failed" : "ok"; }

double damage_to(const WorkloadResult& workload) {
  return workload.figures ? slowdown(*workload.figures).value_or(1) : HUGE_VAL;
}

const WorkloadResult& worst_workload(const CaseResult& outcome) {
  return *std::ranges::max_element(outcome.workloads, {}, damage_to);
}

std::string explain(const CaseResult& outcome) {
  return outcome.explanation.empty() && !outcome.findings.empty() ? outcome.findings.front().summary
                                                                  : outcome.explanation;
}

ExitCode verdict(const Result& result) {
  ExitCode code = ExitCode::ok;
  for (const CaseResult& outcome : result.cases) {
    if (!outcome.doubts.empty()) {
      return ExitCode::untrusted;
    }
    if (!outcome.failed_expectations.empty()) {
      code = ExitCode::fabric_at_fault;
    }
  }
  return code;
}

}  // namespace railyard
