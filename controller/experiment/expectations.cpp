#include "controller/experiment/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "controller/model/result/figures.hpp"

namespace railyard {
namespace {

void judge(const Expectation& expected, const WorkloadResult& workload,
           std::vector<std::string>& failures) {
  const std::string& name = workload.asked.name;
  if (status_of(workload) != expected.status) {
    const std::string failure = fmt::format(R"({}: status is "{}", expected "{}")", name,
                                            status_of(workload), expected.status);
    add_once(failures, failure);
    return;
  }
  // A missing figure fails its bound, so that a CI check cannot pass because nothing was measured.
  const auto bound = [&](const WorkloadFigure& figure, std::string_view label,
                         std::optional<double> actual) {
    for (const bool is_minimum : {true, false}) {
      const auto limit = expected.bound(is_minimum ? figure.min_key() : figure.max_key());
      if (limit && !(actual && (is_minimum ? *actual >= *limit : *actual <= *limit))) {
        failures.push_back(fmt::format("{}: {} is {}, expected at {} {}", name, label,
                                       actual ? figure.text(*actual) : "unknown",
                                       is_minimum ? "least" : "most", figure.text(*limit)));
      }
    }
  };
  for (const WorkloadFigure& figure : workload_figures()) {
    if (&figure != &slowdown_figure || !expected.bounds_iterations()) {
      bound(figure, figure.label, figure.value(workload));
      continue;
    }
    const Figures& figures = workload.figures.value();
    const int last = expected.to_iteration.value_or(workload.asked.iterations);
    for (int number = expected.from_iteration.value_or(1); number <= last; ++number) {
      bound(figure, fmt::format("the slowdown of iteration {}", number),
            slowdown(figures, figures.iteration_times.at(number - 1)));
    }
  }
}

}  // namespace

std::vector<std::string> failed_expectations(const std::vector<Expectation>& expectations,
                                             const std::vector<WorkloadResult>& workloads) {
  std::vector<std::string> failures;
  for (const WorkloadResult& workload : workloads) {
    std::vector<Expectation> own;
    std::copy_if(expectations.begin(), expectations.end(), std::back_inserter(own),
                 [&](const Expectation& expected) {
                   return expected.workload.value_or(workload.asked.name) == workload.asked.name;
                 });
    // A workload without an expectation gets the default one, which asks for the status "ok".
    own.resize(std::max<std::size_t>(own.size(), 1));
    for (const Expectation& expected : own) {
      judge(expected, workload, failures);
    }
  }
  return failures;
}

}  // namespace railyard
