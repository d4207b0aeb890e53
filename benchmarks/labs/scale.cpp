#include <fmt/core.h>

#include "benchmarks/labs/parts.hpp"
#include "benchmarks/support/harness.hpp"
#include "controller/report/text/columns.hpp"

namespace railyard::labs {
namespace {

constexpr double most_growth = 1.5;

struct ScaleCost {
  std::string name;
  int nodes = 0;
  Seconds start{};
  double ring = 0;  ///< The ring's wall seconds for each MiB of payload, including its set-up.
  /// The all-to-all's wall seconds for each MiB of payload, including its set-up.
  double all_to_all = 0;
  Bytes memory;
  bool sound = false;  ///< The run was trusted, passed, and had no finding.

  [[nodiscard]] double start_per_node() const { return start.count() / nodes; }
};

ScaleCost cost_of(const std::string& name, const fs::path& scenario) {
  forget_snapshots();
  const TimedRun timed = run_file(scenario, {}, scenario.stem());
  const nlohmann::json result = timed.document();
  const nlohmann::json& baseline = result.at("cases").at(0);
  const auto per_mebibyte = [&](std::size_t workload, const char* from, const char* to) {
    return (timed.at(to) - timed.at(from)).wall.count() /
           payload_mebibytes(baseline.at("workloads").at(workload));
  };
  const std::string& log = timed.finished.err;
  constexpr std::string_view before_nodes = "making ";
  return {name,
          std::stoi(log.substr(log.find(before_nodes) + before_nodes.size())),
          timed.at("running ring").wall,
          per_mebibyte(0, "running ring", "running all-to-all"),
          per_mebibyte(1, "running all-to-all", "checking cables"),
          timed.peak_memory,
          result.at("passed") == true && baseline.at("findings").empty()};
}

}  // namespace

bool measure_scale() {
  const auto on_eight_hosts = [](const char* keys) {
    return write_scenario(
        "topologies/dual-plane.toml",
        fmt::format("workload = [{{ name = 'ring', collective = 'all_reduce', {0} }},"
                    "{{ name = 'all-to-all', collective = 'all_to_all', {0} }}]",
                    keys));
  };
  // At the same size, eight times as many ranks send messages an eighth as large. The second row
  // gives 8 hosts the message size that 64 hosts have.
  const std::vector costs{
      cost_of("8 hosts", on_eight_hosts("size = '4MiB'")),
      cost_of("8 hosts, equal messages", on_eight_hosts("size = '512KiB', iterations = 8")),
      cost_of("64 hosts", "configs/scenarios/scale-hosts.toml"),
      cost_of("8 hosts of 8 rails", "configs/scenarios/scale-rails.toml")};
  std::vector<Row> rows{{"", "nodes", "cold start, s", "a node, s", "ring, ms/MiB",
                         "all-to-all, ms/MiB", "memory, MiB", "result"}};
  bool met = true;
  for (const ScaleCost& cost : costs) {
    rows.push_back(
        {cost.name, std::to_string(cost.nodes), fmt::format("{:.1f}", cost.start.count()),
         fmt::format("{:.2f}", cost.start_per_node()), fmt::format("{:.0f}", cost.ring * 1e3),
         fmt::format("{:.0f}", cost.all_to_all * 1e3), std::to_string(cost.memory.count >> 20U),
         cost.sound ? "trusted, no finding" : "NOT SOUND"});
    met = met && cost.sound && cost.memory < 4_GiB;
  }
  fmt::print("{}", align_columns(rows, "<>>>>>><"));
  for (const auto& [what, growth] :
       {std::pair("start-up time per node", costs[2].start_per_node() / costs[0].start_per_node()),
        {"wall time per byte, ring", costs[2].ring / costs[0].ring},
        {"wall time per byte, all-to-all", costs[2].all_to_all / costs[0].all_to_all},
        {"the same with equal messages, ring", costs[2].ring / costs[1].ring},
        {"the same with equal messages, all-to-all", costs[2].all_to_all / costs[1].all_to_all}}) {
    met = judge(fmt::format("{}, 64 hosts over 8", what), growth, "at most 1.5",
                growth <= most_growth) &&
          met;
  }
  return met;
}

}  // namespace railyard::labs
