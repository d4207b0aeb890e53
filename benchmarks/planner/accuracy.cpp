// Predicted beside measured slowdown, for faults that the seed draws.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <random>

#include "benchmarks/planner/sections.hpp"
#include "controller/analysis/predict/spread.hpp"
#include "controller/input/files/fabric_file.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard::planner {
namespace {

using nlohmann::json;

constexpr double median_target = 0.05;
constexpr double worst_target = 0.15;
/// A fault that misses a workload's paths is easy to predict, so the others are also shown apart.
constexpr double felt_slowdown = 1.05;

std::string scenario_text(const fs::path& fabric_file, std::mt19937_64& random) {
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const Fabric fabric = generate_clos(read_fabric_file(fabric_file).spec);
  std::vector<std::string> host_ports;
  std::array<std::vector<std::string>, 2> uplinks;
  for (const Cable& cable : fabric.cables) {
    const auto plane = find_node(fabric, cable.a.node)->plane;
    (plane ? uplinks.at(*plane) : host_ports).push_back(to_string(cable.a));
  }
  std::string text = fmt::format("fabric = '{}'\nseed = {}\ndiagnose = false\n",
                                 fabric_file.string(), random() % 1000);
  for (const auto& [name, collective] :
       {std::pair{"ring", "all_reduce"}, {"all-to-all", "all_to_all"}}) {
    for (const char* placement : {"packed", "scattered"}) {
      text += fmt::format(
          "[[workload]]\nname = '{0} {2}'\ncollective = '{1}'\nplacement = '{2}'\nsize = '2MiB'\n"
          "qps = {3}\n",
          name, collective, placement, pick(std::array{1, 2, 4}));
    }
  }
  const auto add_case = [&](const std::string& name, const std::string& fault) {
    text += fmt::format("[[case]]\nname = '{}'\nfaults = [{{ {} }}]\n", name, fault);
  };
  for (const std::string& link : {pick(host_ports), pick(pick(uplinks))}) {
    const double factor = pick(std::array{0.1, 0.25, 0.5});
    add_case(fmt::format("rate {} x{}", link, factor),
             fmt::format("kind = 'rate', link = '{}', factor = {}", link, factor));
  }
  const std::string dead = pick(pick(uplinks));
  add_case("down " + dead, fmt::format("kind = 'down', link = '{}'", dead));
  const std::array swapped{pick(uplinks[0]), pick(uplinks[1])};
  add_case(fmt::format("swap {} {}", swapped[0], swapped[1]),
           fmt::format("kind = 'swap', links = ['{}', '{}']", swapped[0], swapped[1]));
  return text;
}

struct Errors {
  std::vector<double> all;
  std::vector<double> felt;
  std::vector<double> times;  ///< Of the baselines too.
  int missing = 0;
};

void report_fabric(const json& result, Errors& errors) {
  std::vector<Row> rows{{result["fabric"].get<std::string>()}};
  for (const json& outcome : result["cases"]) {
    const bool is_baseline = outcome["name"] == "baseline";
    Row row{outcome["name"].get<std::string>()};
    for (const json& workload : outcome["workloads"]) {
      if (is_baseline) {
        rows[0].push_back(workload["name"]);
      }
      if (workload["slowdown"].is_null() || workload["predicted_slowdown"].is_null() ||
          outcome["trusted"] != true) {
        row.emplace_back("none");
        ++errors.missing;
        continue;
      }
      const auto error_of = [&](const std::string& key) {
        return std::abs(workload["predicted_" + key].get<double>() / workload[key].get<double>() -
                        1);
      };
      const double measured = workload["slowdown"];
      errors.times.push_back(error_of("time_s"));
      if (!is_baseline) {
        errors.all.push_back(error_of("slowdown"));
        row.push_back(
            fmt::format("{:.2f} / {:.2f}", measured, workload["predicted_slowdown"].get<double>()));
      }
      if (measured > felt_slowdown) {
        errors.felt.push_back(error_of("slowdown"));
      }
    }
    if (!is_baseline) {
      rows.push_back(row);
    }
  }
  fmt::print("{}\n", align_columns(rows, "<>>>>"));
}

Row summary(const char* name, const std::vector<double>& errors) {
  if (errors.empty()) {
    return {name, "0"};
  }
  const predict::Spread spread = predict::spread_of(errors);
  return {name, std::to_string(errors.size()), fmt::format("{:.1f}%", spread.median * 100),
          fmt::format("{:.1f}%", spread.most * 100)};
}

}  // namespace

bool compare_with_emulation(const fs::path& folder, std::uint64_t seed) {
  fmt::print("Slowdown, measured / predicted, for seed {}\n\n", seed);
  std::mt19937_64 random(seed);
  Errors errors;
  for (const std::string name : {"dual-plane", "oversubscribed", "rail-optimised"}) {
    const fs::path scenario = folder / (name + ".toml");
    write_file(scenario, scenario_text(fs::absolute("topologies/" + name + ".toml"), random));
    const Finished finished =
        run({{sibling_program("railyard"), "run", scenario, "-o", folder / name, "--json"}}, {},
            Seconds{3600});
    if (finished.out.empty()) {
      fmt::print("{} did not run:\n{}", name, finished.err);
      return false;
    }
    report_fabric(json::parse(finished.out), errors);
  }
  fmt::print("{}", align_columns({{"error in", "cases", "median", "worst"},
                                  summary("slowdown", errors.all),
                                  summary("slowdown, where above 1.05", errors.felt),
                                  summary("time, baselines included", errors.times)},
                                 "<>>>"));
  if (errors.missing > 0) {
    fmt::print("{} cases failed, were not trusted or were not priced\n", errors.missing);
    return false;
  }
  const predict::Spread spread = predict::spread_of(errors.all);
  return spread.median <= median_target && spread.most <= worst_target;
}

}  // namespace railyard::planner
