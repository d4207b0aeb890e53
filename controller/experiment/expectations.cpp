#include "controller/experiment/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "controller/model/result/queues.hpp"

namespace railyard {
namespace {

/// By the names of `port_count_names`.
std::map<std::string, std::optional<std::uint64_t>> port_counts(const WorkloadResult& workload) {
  const PriorityCounters total = queue_totals(workload.links);
  const auto half = second_half(workload);
  return {{"ecn_marks", total.ecn_marks},
          {"pause_frames", total.pause_frames},
          {"late_pause_frames", half ? std::optional(half->pause_frames) : std::nullopt},
          {"watchdog_trips", total.watchdog_trips}};
}

std::string figure_text(double figure) { return fmt::format("{:g}", figure); }
std::string figure_text(std::uint64_t count) { return std::to_string(count); }
std::string figure_text(Seconds time) { return to_string(time); }
std::string figure_text(BitRate rate) {
  return fmt::format("{:g} GB/s", gigabytes_per_second(rate));
}

void judge(const Expectation& expected, const WorkloadResult& workload,
           std::vector<std::string>& failures) {
  const std::string& name = workload.asked.name;
  if (status_of(workload) != expected.status) {
    const std::string failure = fmt::format(R"({}: status is "{}", expected "{}")", name,
                                            status_of(workload), expected.status);
    if (std::ranges::count(failures, failure) == 0) {
      failures.push_back(failure);
    }
    return;
  }
  // A figure that is missing fails its bound: silence must not pass a gate.
  const auto bound = [&](std::string_view what, const auto& actual, const auto& limit,
                         bool is_minimum) {
    if (limit && !(actual && (is_minimum ? *actual >= *limit : *actual <= *limit))) {
      failures.push_back(fmt::format("{}: {} is {}, expected at {} {}", name, what,
                                     actual ? figure_text(*actual) : "unknown",
                                     is_minimum ? "least" : "most", figure_text(*limit)));
    }
  };
  const Figures figures = workload.figures.value_or(Figures{});
  const auto bound_slowdown = [&](std::string_view what, Seconds time) {
    bound(what, slowdown(figures, time), expected.min_slowdown, true);
    bound(what, slowdown(figures, time), expected.max_slowdown, false);
  };
  if (expected.from_iteration || expected.to_iteration) {
    const int last = expected.to_iteration.value_or(workload.asked.iterations);
    for (int number = expected.from_iteration.value_or(1); number <= last; ++number) {
      bound_slowdown(fmt::format("the slowdown of iteration {}", number),
                     figures.iteration_times.at(number - 1));
    }
  } else {
    bound_slowdown("slowdown", figures.time);
  }
  bound("time", std::optional(figures.time), expected.max_time, false);
  bound("bus bandwidth", figures.bus_bandwidth, expected.min_busbw, true);
  bound("efficiency", figures.efficiency, expected.min_efficiency, true);
  bound("efficiency", figures.efficiency, expected.max_efficiency, false);
  bound("scaling efficiency", figures.step ? figures.step->scaling_efficiency : std::nullopt,
        expected.min_scaling_efficiency, true);
  bound("the spines' share", figures.spine_share, expected.min_spine_share, true);
  bound("the spines' share", figures.spine_share, expected.max_spine_share, false);
  bound("the count of drops", figures.drops, expected.min_drops, true);
  bound("the count of drops", figures.drops, expected.max_drops, false);
  bound("the count of retransmits", figures.retransmits, expected.max_retransmits, false);
  const auto half = second_half(workload);
  bound("fairness", half ? std::optional(half->fairness) : std::nullopt, expected.min_fairness,
        true);
  const auto counts = port_counts(workload);
  for (const auto* limits : {&expected.min_counts, &expected.max_counts}) {
    for (const auto& [what, limit] : *limits) {
      bound("the count of " + what, counts.at(what), std::optional(limit),
            limits == &expected.min_counts);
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
    own.resize(std::max<std::size_t>(own.size(), 1));
    for (const Expectation& expected : own) {
      judge(expected, workload, failures);
    }
  }
  return failures;
}

}  // namespace railyard
