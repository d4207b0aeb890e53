#include "controller/experiment/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace railyard {
namespace {

void judge(const Expectation& expected, const WorkloadResult& workload,
           std::vector<std::string>& failures) {
  if (status_of(workload) != expected.status) {
    failures.push_back(fmt::format("{}: status is \"{}\", expected \"{}\"", workload.name,
                                   status_of(workload), expected.status));
    return;
  }
  // A figure that is missing fails its bound: silence must not pass a gate.
  const auto bound = [&](const char* what, const auto& actual, const auto& limit, bool is_minimum) {
    if (limit && !(actual && (is_minimum ? *actual >= *limit : *actual <= *limit))) {
      failures.push_back(
          fmt::format("{}: {} is {}, expected at {} {}", workload.name, what,
                      actual ? fmt::format("{:g}", static_cast<double>(*actual)) : "unknown",
                      is_minimum ? "least" : "most", *limit));
    }
  };
  const Figures figures = workload.figures.value_or(Figures{});
  bound("slowdown", figures.slowdown, expected.min_slowdown, true);
  bound("slowdown", figures.slowdown, expected.max_slowdown, false);
  bound("efficiency", figures.efficiency, expected.min_efficiency, true);
  bound("the count of drops", workload.drops, expected.max_drops, false);
  bound("the count of retransmits", workload.retransmits, expected.max_retransmits, false);
}

}  // namespace

std::vector<std::string> failed_expectations(const std::vector<Expectation>& expectations,
                                             const std::vector<WorkloadResult>& workloads) {
  std::vector<std::string> failures;
  for (const WorkloadResult& workload : workloads) {
    std::vector<Expectation> own;
    std::copy_if(expectations.begin(), expectations.end(), std::back_inserter(own),
                 [&](const Expectation& expected) {
                   return expected.workload.value_or(workload.name) == workload.name;
                 });
    own.resize(std::max<std::size_t>(own.size(), 1));
    for (const Expectation& expected : own) {
      judge(expected, workload, failures);
    }
  }
  return failures;
}

}  // namespace railyard
