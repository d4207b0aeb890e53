#include <algorithm>

#include "common/text.hpp"
#include "controller/analysis/predict/spread.hpp"
#include "controller/report/text/plan_report.hpp"
#include "controller/report/text/plan_sheet.hpp"

namespace railyard {
namespace {

using predict::CasePlan;
using predict::WorkloadPlan;

/// Returns nothing for a job or a replay, and for a workload that has no predicted time.
std::optional<BitRate> algorithm_bandwidth(const WorkloadPlan& plan) {
  const predict::Prediction& prediction = plan.prediction;
  if (plan.workload->script || !prediction.time) {
    return std::nullopt;
  }
  const auto bytes = static_cast<double>(used_size(plan.workload->call, prediction.ranks).count);
  return BitRate{8 * bytes / prediction.time->count()};
}

BitRate bus_bandwidth(const WorkloadPlan& plan) {
  return *algorithm_bandwidth(plan) *
         bus_factor(plan.workload->call.collective, plan.prediction.ranks);
}

Json spread_json(const std::vector<double>& values) {
  if (values.empty()) {
    return {};
  }
  const predict::Spread spread = predict::spread_of(values);
  return {{"min", spread.least}, {"median", spread.median}, {"max", spread.most}};
}

Json bottleneck_json(const predict::Bottleneck& link) {
  return {{"name", link.name},
          {"from", link.cable ? Json(to_string(link.cable->first)) : Json()},
          {"to", link.cable ? Json(to_string(link.cable->second)) : Json()},
          {"rate_Gbps", link.rate / 1_Gbps},
          {"busy", link.busy}};
}

Json planned_workload_json(const WorkloadPlan& plan) {
  const predict::Prediction& prediction = plan.prediction;
  const auto algbw = algorithm_bandwidth(plan);
  const char* without_time = prediction.fails ? "failed" : "unpriced";
  return {{"name", plan.workload->name},
          {"collective", collective_name(*plan.workload)},
          {"ranks", prediction.ranks},
          {"status", prediction.time ? "ok" : without_time},
          {"not_predicted", prediction.reason.empty() ? Json() : Json(prediction.reason)},
          {"time_s", prediction.time ? Json(prediction.time->count()) : Json()},
          {"algbw_GBps", algbw ? Json(gigabytes_per_second(*algbw)) : Json()},
          {"busbw_GBps", algbw ? Json(gigabytes_per_second(bus_bandwidth(plan))) : Json()},
          {"predicted_slowdown", or_null(plan.slowdown)},
          {"flows", prediction.time ? Json(prediction.flows) : Json()},
          {"bottleneck", prediction.bottleneck ? bottleneck_json(*prediction.bottleneck) : Json()},
          {"time_spread_s", spread_json(plan.times)},
          {"slowdown_spread", spread_json(plan.slowdowns)}};
}

Json planned_case_json(const CasePlan& plan) {
  Json entry{{"name", plan.trial->name}, {"faults", array_of(plan.trial->faults, fault_json)}};
  for (const WorkloadPlan& workload : plan.workloads) {
    entry["workloads"].push_back(planned_workload_json(workload));
  }
  return entry;
}

template <typename Format>
std::string seed_range_text(const std::vector<double>& values, Format format) {
  if (values.empty()) {
    return "-";
  }
  const auto [least, most] = std::ranges::minmax(values);
  return format(least) == format(most) ? format(least) : format(least) + " to " + format(most);
}

Row planned_workload_row(const WorkloadPlan& plan) {
  const predict::Prediction& prediction = plan.prediction;
  Row row{"", plan.workload->name, std::to_string(prediction.ranks)};
  if (!prediction.time) {
    row.emplace_back(prediction.fails ? "fails" : "-");
    return row;
  }
  const auto times = [](double factor) { return fmt::format("{:.2f}x", factor); };
  const auto& link = prediction.bottleneck;
  row.insert(row.end(),
             {to_string(*prediction.time),
              seed_range_text(plan.times, [](double time) { return to_string(Seconds{time}); }),
              algorithm_bandwidth(plan) ? gigabytes_text(bus_bandwidth(plan)) : "-",
              plan.slowdown ? times(*plan.slowdown) : "-", seed_range_text(plan.slowdowns, times),
              link ? fmt::format("{} ({}, {:.0f}% busy)", link->name, link->rate, link->busy * 100)
                   : "-"});
  return row;
}

std::string planned_cases_table(const std::vector<CasePlan>& cases) {
  std::vector<Row> rows{{"case", "workload", "ranks", "time", "over seeds", "bus bandwidth",
                         "slowdown", "over seeds", "bottleneck"}};
  std::string reasons;
  for (const CasePlan& plan : cases) {
    for (const WorkloadPlan& workload : plan.workloads) {
      rows.push_back(planned_workload_row(workload));
      rows.back().front() = &workload == &plan.workloads.front() ? plan.trial->name : "";
      if (!workload.prediction.reason.empty()) {
        reasons += fmt::format("{}, {}: {}\n", plan.trial->name, workload.workload->name,
                               workload.prediction.reason);
      }
    }
  }
  return align_columns(rows, "<<>>>>>><") + (reasons.empty() ? "" : "\nNot priced:\n" + reasons);
}

}  // namespace

Printout scenario_plan_printout(const Fabric& fabric, const Scenario& scenario, int seeds,
                                const std::vector<CasePlan>& cases) {
  return {fmt::format(
              "Predicted for {} on {}, with seed {} and over {}; rates are per direction.\n\n{}",
              scenario.name, fabric.name, scenario.seed, counted(seeds, "seed"),
              planned_cases_table(cases)),
          to_text({{"format", 1},
                   {"basis", "predicted"},
                   {"scenario", scenario.name},
                   {"fabric", fabric.name},
                   {"seed", scenario.seed},
                   {"seeds", seeds},
                   {"cases", array_of(cases, planned_case_json)}})};
}

}  // namespace railyard
