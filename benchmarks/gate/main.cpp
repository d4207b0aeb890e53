// Puts seeded changes to FRR configs through `railyard run --each-switch`, and scores the gate.
// Usage: scripts/bench gate [SEED [SUSPECT_CHANGES [HARMLESS_CHANGES [JOBS]]]]
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <future>

#include "benchmarks/gate/truth.hpp"
#include "benchmarks/support/harness.hpp"
#include "benchmarks/support/timed_run.hpp"
#include "common/errors.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/lab/sandbox/images.hpp"
#include "controller/report/text/columns.hpp"

namespace railyard {
namespace {

using nlohmann::json;

constexpr const char* fabric_file =
    "name = 'pod'\nhosts = 2\nhosts_per_leaf = 1\nplanes = 1\nspines = 2\n";
/// The gate has no bound on speed, so only its findings and its workload's success can fail it.
constexpr const char* scenario_file = R"(fabric = "fabric.toml"
workload = [{ name = "ring", collective = "all_reduce", size = "64KiB", placement = "scattered" }]
baseline = { expect = { max_findings = 0 } }
)";

struct Outcome {
  bool alters_routing = false;
  int status = 0;
  bool refused = false;  ///< FRR refused a line.
  bool right_node = false;
  bool right_line = false;
  bool wrong_node = false;  ///< The first finding names only nodes that were not changed.
};

/// Returns the first finding that a reader meets, other than that a switch was taken down.
json first_finding(const json& result) {
  json findings = result.at("findings");
  for (const json& outcome : result.at("cases")) {
    findings.insert(findings.end(), outcome.at("findings").begin(), outcome.at("findings").end());
  }
  for (const json& finding : findings) {
    if (finding.at("kind") != "switch_down") {
      return finding;
    }
  }
  return {{"nodes", json::array()}, {"summary", "no finding"}, {"config", nullptr}};
}

Outcome try_change(const Change& change, std::size_t number, const Truth& truth,
                   const fs::path& scratch) {
  const fs::path folder = scratch / "changes" / std::to_string(number);
  write_file(folder / "frr" / (change.node + ".conf"), change.config);
  const Finished gate =
      run({{sibling_program("railyard"), "run", scratch / "gate.toml", "--frr-configs",
            folder / "frr", "--each-switch", "-j", "1", "-o", folder, "--json"}},
          "", Seconds{3600});
  const json result = json::parse(gate.out, nullptr, false);
  if (result.is_discarded()) {
    throw MachineError("change {} ended with status {}:\n{}", number, gate.status,
                       last_lines(gate.err, 20));
  }
  const json finding = first_finding(result);
  const json& config = finding.at("config");
  const Names nodes = finding.at("nodes");
  const Outcome outcome{.alters_routing = truth.alters_routing(change),
                        .status = gate.status,
                        .refused = gate.err.find("FRR refuses") != std::string::npos,
                        .right_node = nodes == Names{change.node},
                        .right_line = config.is_object() && config.at("node") == change.node &&
                                      config.at("file") != "running-config" &&
                                      change.lines.contains(config.at("line").get<int>()),
                        .wrong_node = !nodes.empty() && !contains(nodes, change.node)};
  fmt::print("{} {} on {}: {}\n    {}; exit {}; {}{}{}\n", number, change.kind, change.node,
             change.description, outcome.alters_routing ? "alters routing" : "routing is the same",
             gate.status, finding.at("summary").get<std::string>(),
             outcome.right_node ? " [right node]" : "", outcome.right_line ? " [right line]" : "");
  return outcome;
}

struct Tally {
  int changes = 0;
  int altering = 0;
  int caught = 0;
  int right_node = 0;
  int wrong_node = 0;
  int with_line = 0;
  int right_line = 0;
  int passed = 0;   ///< Of the changes that do not alter routing.
  int refused = 0;  ///< Of the changes that do not alter routing.

  void add(const Change& change, const Outcome& outcome) {
    ++changes;
    if (!outcome.alters_routing) {
      passed += outcome.status == 0 ? 1 : 0;
      refused += outcome.refused ? 1 : 0;
      return;
    }
    ++altering;
    caught += outcome.status == 1 ? 1 : 0;
    right_node += outcome.right_node ? 1 : 0;
    wrong_node += outcome.wrong_node ? 1 : 0;
    with_line += change.lines.empty() ? 0 : 1;
    right_line += outcome.right_line ? 1 : 0;
  }

  [[nodiscard]] Row row(const std::string& name) const {
    Row cells{name};
    for (const int count : {changes, altering, caught, right_node, wrong_node, with_line,
                            right_line, changes - altering, passed, refused}) {
      cells.push_back(std::to_string(count));
    }
    return cells;
  }
};

bool judge_share(std::string_view what, int count, int total, double target) {
  const double share = total == 0 ? 1 : static_cast<double>(count) / total;
  return judge(fmt::format("{}, {} of {}", what, count, total), share,
               fmt::format("at least {}", target), share >= target);
}

bool score(const std::vector<Change>& changes, const std::vector<Outcome>& outcomes) {
  std::map<std::string, Tally> kinds;
  Tally all;
  Tally harmless;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    kinds[changes[i].kind].add(changes[i], outcomes[i]);
    (changes[i].harmless ? harmless : all).add(changes[i], outcomes[i]);
  }
  std::vector<Row> rows{{"kind", "changes", "alter routing", "failed", "right node", "wrong node",
                         "have a line", "right line", "alter nothing", "passed", "refused"}};
  for (const auto& [kind, tally] : kinds) {
    rows.push_back(tally.row(kind));
  }
  fmt::print("\n{}\n", align_columns(rows, "<>>>>>>>>>>"));
  bool met = judge_share("changes that alter routing and fail", all.caught, all.altering, 1);
  met = judge_share("harmless changes that pass", harmless.passed, harmless.changes, 1) && met;
  met = judge_share("the right node, alone", all.right_node, all.altering, 0.95) && met;
  return judge_share("the right line", all.right_line, all.with_line, 0.8) && met;
}

int benchmark(const Names& words) {
  const auto argument = [&](std::size_t index, std::size_t otherwise) {
    const auto number = index < words.size() ? to_number<std::size_t>(words[index]) : otherwise;
    if (!number || words.size() > 4) {
      throw InputError(
          "usage: scripts/bench gate [SEED [SUSPECT_CHANGES [HARMLESS_CHANGES [JOBS]]]]");
    }
    return *number;
  };
  const fs::path scratch = scratch_folder("gate");
  fs::remove_all(scratch);
  write_file(scratch / "fabric.toml", fabric_file);
  write_file(scratch / "gate.toml", scenario_file);
  const LabSource lab = load_lab(scratch / "fabric.toml", {});
  const auto changes = draw_changes(lab, argument(0, 1), argument(1, 100), argument(2, 20));
  // Each change leaves a snapshot, and these would push the user's own out of the cache.
  setenv("XDG_CACHE_HOME", share_images_with(scratch / "cache").c_str(), 1);
  const Truth truth(lab);
  std::vector<Outcome> outcomes(changes.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> jobs(std::max<std::size_t>(1, argument(3, 2)));
  for (auto& job : jobs) {
    job = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < changes.size(); i = next++) {
        outcomes[i] = try_change(changes[i], i + 1, truth, scratch);
      }
    });
  }
  for (auto& job : jobs) {
    job.get();
  }
  fs::remove_all(scratch / "cache");
  return score(changes, outcomes) ? 0 : 1;
}

}  // namespace
}  // namespace railyard

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // A guest's connections close while they are still written to.
  return railyard::exit_code_of([&] { return railyard::benchmark({argv + 1, argv + argc}); });
}
