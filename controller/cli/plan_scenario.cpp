#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "controller/analysis/predict/scenario_plan.hpp"
#include "controller/analysis/predict/spread.hpp"
#include "controller/cli/commands.hpp"
#include "controller/cli/plan_arguments.hpp"
#include "controller/cli/plan_sheet.hpp"
#include "controller/cli/shipped_files.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

using predict::CasePlan;
using predict::WorkloadPlan;

constexpr int default_seeds = 8;
constexpr int max_seeds = 10'000;

void set_key(Value& table, const char* key, Value value) {
  std::erase_if(table.items, [&](const Value& item) { return item.key == key; });
  value.key = key;
  table.items.push_back(std::move(value));
}

void apply_options(const PlanArguments& arguments, Value& scenario) {
  if (const Value* fabric = arguments.find("--fabric")) {
    Value path = *fabric;
    path.text = std::filesystem::absolute(file_or_shipped(fabric->text, Shipped::fabric));
    set_key(scenario, "fabric", path);
  }
  const Value* size = arguments.find("--size");
  const auto workloads = std::ranges::find(scenario.items, "workload", &Value::key);
  if (size == nullptr || workloads == scenario.items.end()) {
    return;
  }
  for (Value& workload : workloads->type == Value::Type::list ? std::span(workloads->items)
                                                              : std::span(&*workloads, 1)) {
    if (std::ranges::count(workload.items, "collective", &Value::key) > 0) {
      set_key(workload, "size", *size);
    }
  }
}

/// No lab runs, so no delay is too long for one.
void run_undilated(Value& fabric) {
  set_key(fabric, "dilation", {.type = Value::Type::integer, .place = fabric.place, .text = "1"});
}

/// Absent for a job, and without a time.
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

Json workload_json(const WorkloadPlan& plan) {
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
          {"predicted_slowdown", plan.slowdown ? Json(*plan.slowdown) : Json()},
          {"flows", prediction.time ? Json(prediction.flows) : Json()},
          {"bottleneck", prediction.bottleneck ? bottleneck_json(*prediction.bottleneck) : Json()},
          {"time_spread_s", spread_json(plan.times)},
          {"slowdown_spread", spread_json(plan.slowdowns)}};
}

Json cases_json(const std::vector<CasePlan>& cases) {
  Json list = Json::array();
  for (const CasePlan& plan : cases) {
    Json entry{{"name", plan.trial->name}, {"faults", Json::array()}};
    for (const Fault& fault : plan.trial->faults) {
      entry["faults"].push_back(fault_json(fault));
    }
    for (const WorkloadPlan& workload : plan.workloads) {
      entry["workloads"].push_back(workload_json(workload));
    }
    list.push_back(std::move(entry));
  }
  return list;
}

template <typename Format>
std::string range_text(const std::vector<double>& values, Format format) {
  if (values.empty()) {
    return "-";
  }
  const auto [least, most] = std::ranges::minmax(values);
  return format(least) == format(most) ? format(least) : format(least) + " to " + format(most);
}

Row workload_row(const WorkloadPlan& plan) {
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
              range_text(plan.times, [](double time) { return to_string(Seconds{time}); }),
              algorithm_bandwidth(plan) ? gigabytes_text(bus_bandwidth(plan)) : "-",
              plan.slowdown ? times(*plan.slowdown) : "-", range_text(plan.slowdowns, times),
              link ? fmt::format("{} ({}, {:.0f}% busy)", link->name, to_string(link->rate),
                                 link->busy * 100)
                   : "-"});
  return row;
}

std::string cases_table(const std::vector<CasePlan>& cases) {
  std::vector<Row> rows{{"case", "workload", "ranks", "time", "over seeds", "bus bandwidth",
                         "slowdown", "over seeds", "bottleneck"}};
  std::string reasons;
  for (const CasePlan& plan : cases) {
    for (const WorkloadPlan& workload : plan.workloads) {
      rows.push_back(workload_row(workload));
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

void plan_scenario(const PlanArguments& arguments) {
  const Value* given = arguments.find("--seeds");
  const int seeds = given != nullptr ? given->as_int(1, max_seeds) : default_seeds;
  const LoadedScenario loaded =
      load_scenario(file_or_shipped(arguments.file, Shipped::scenario),
                    {.on_paper = true,
                     .edit_scenario = [&](Value& file) { apply_options(arguments, file); },
                     .edit_fabric = run_undilated});
  const Fabric& fabric = loaded.lab->fabric;
  const Scenario& scenario = loaded.scenario;
  for (const Workload& workload : scenario.workloads) {
    for (const std::string& warning : workload.warnings) {
      show_warning(fmt::format("workload \"{}\": {}", workload.name, warning));
    }
  }
  const std::vector<CasePlan> cases = predict::plan_scenario(fabric, scenario, seeds);
  if (arguments.json) {
    print(to_text({{"format", 1},
                   {"basis", "predicted"},
                   {"scenario", scenario.name},
                   {"fabric", fabric.name},
                   {"seed", scenario.seed},
                   {"seeds", seeds},
                   {"cases", cases_json(cases)}}));
    return;
  }
  print(fmt::format(
      "Predicted for {} on {}, with seed {} and over {} seed{}; rates are per "
      "direction.\n\n{}",
      scenario.name, fabric.name, scenario.seed, seeds, seeds == 1 ? "" : "s", cases_table(cases)));
}

}  // namespace railyard
