// Injects seeded random faults on three fabrics, and scores the blind diagnosis.
// Usage: scripts/bench diagnosis [SEED [FABRIC...]]
// With fabrics named, only those run, and the last results of the others are scored again.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <future>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "controller/input/files/lab_file.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/model/faults/random_faults.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/system/files.hpp"
#include "controller/system/process.hpp"

namespace railyard {
namespace {

using nlohmann::json;

constexpr std::size_t singles_per_fabric = 34;
constexpr int doubles_per_fabric = 10;
constexpr int healthy_per_fabric = 7;

const std::vector<std::pair<std::string, std::string>> fabrics{
    {"dual-plane", "hosts = 8\nuplink_rate = '800G'\n"},
    {"bgp-rails", "hosts = 4\nrails = 2\nplanes = 1\nuplinks = 2\nhost_routing = 'bgp'\n"},
    {"three-tier",
     "hosts = 8\nhosts_per_leaf = 2\nplanes = 1\ntiers = 3\naddress_family = 'ipv6'\nhop_latency = "
     "'200ns'\n"}};

const std::vector<std::string> ordinary_workloads{"ring", "scattered", "all-to-all"};
constexpr const char* workloads = R"(workload = [
  { name = "ring", collective = "all_reduce", size = "512KiB" },
  { name = "scattered", collective = "all_reduce", size = "512KiB", placement = "scattered", qps = 2 },
  { name = "all-to-all", collective = "all_to_all", size = "512KiB" },
  { name = "gid", collective = "all_reduce", size = "512KiB", gid_index = 0 },
  { name = "socket_fallback", collective = "all_reduce", size = "512KiB", transport = "tcp" },
]
)";

struct Trial {
  std::string name;
  std::vector<DrawnFault> faults;
  std::string text;
  json findings;
};

/// False if the scenario's reader refuses it, as it does two faults that clash on one cable.
bool write_scenario(const fs::path& file, const std::vector<Trial>& trials) {
  std::string text = fmt::format("fabric = 'fabric.toml'\n{}", workloads);
  for (const Trial& trial : trials) {
    text += trial.text;
  }
  write_file(file, text);
  try {
    load_scenario(file, {});
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::vector<Trial> draw_trials(const fs::path& scenario, const Fabric& fabric, std::uint64_t seed) {
  FaultDraw draw(fabric, seed);
  std::vector<Trial> trials;
  const auto add = [&](const std::vector<DrawnFault>& faults) {
    std::vector<std::string> tables;
    std::string workload = draw.pick(ordinary_workloads);
    for (const DrawnFault& fault : faults) {
      if (fault.workload.empty()) {
        tables.push_back(fmt::format(R"({{ kind = "{}", {} }})", fault.kind, fault.table));
      } else {
        workload = fault.workload;
      }
    }
    const std::string name = fmt::format("{}-{}", fabric.name, trials.size() + 1);
    const Trial trial{name, faults,
                      fmt::format("[[case]]\nname = '{}'\nworkloads = ['{}']\nfaults = [{}]\n",
                                  name, workload, join(tables, ", "))};
    const bool is_sound = write_scenario(scenario, {trial});
    if (is_sound) {
      trials.push_back(trial);
    }
    return is_sound;
  };
  add({{"gid", "", {"h1"}, "gid"}});
  add({{"socket_fallback", "", {}, "socket_fallback"}});
  const auto kinds = draw.kinds();
  for (std::size_t i = 0; trials.size() < singles_per_fabric; ++i) {
    add({draw.draw(kinds[i % kinds.size()])});
  }
  for (int added = 0; added < doubles_per_fabric;) {
    added += add({draw.draw(draw.pick(kinds)), draw.draw(draw.pick(kinds))}) ? 1 : 0;
  }
  // Last, so that they also show that every fault before them was healed.
  for (int i = 0; i < healthy_per_fabric; ++i) {
    add({});
  }
  write_scenario(scenario, trials);
  return trials;
}

std::vector<Trial> run_fabric(const std::string& name, const std::string& keys, std::uint64_t seed,
                              bool anew) {
  const fs::path folder = fs::path("build/benchmarks/diagnosis") / std::to_string(seed) / name;
  write_file(folder / "fabric.toml", fmt::format("name = '{}'\n{}", name, keys));
  auto trials = draw_trials(folder / "scenario.toml", load_lab(folder / "fabric.toml", {}).fabric,
                            seed ^ stable_hash(name));
  Finished finished;
  if (anew) {
    fs::remove(folder / "result.json");
    finished = run({{sibling_program("railyard"), "run", folder / "scenario.toml", "-o", folder}},
                   "", Seconds{4 * 3600});
  }
  const json cases =
      json::parse(try_read_file(folder / "result.json").value_or("{}")).value("cases", json());
  if (cases.size() != trials.size() + 1) {
    throw MachineError("the run on {} was cut short:\n{}", name, last_lines(finished.err, 20));
  }
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].findings = cases[i + 1].at("findings");
    for (const std::string doubt : cases[i + 1].at("doubts")) {
      fmt::print("untrusted: {}: {}\n", trials[i].name, doubt);
    }
  }
  return trials;
}

bool names_place(const json& finding, const DrawnFault& fault) {
  std::vector<std::string> named = finding.at("nodes");
  for (const json& link : finding.at("links")) {
    named.insert(named.end(), link.begin(), link.end());
  }
  for (const int rank : finding.at("ranks")) {
    named.push_back(fmt::format("rank {}", rank));
  }
  // A fallback to sockets has no place but the job.
  return fault.places.empty() ? finding.at("kind") == fault.kind
                              : std::ranges::find_first_of(named, fault.places) != named.end();
}

struct Score {
  int cases = 0;
  int place = 0;
  int kind = 0;
  int several_cables = 0;
};

void print_miss(const Trial& trial) {
  fmt::print("miss: {}: {}\n", trial.name, last_lines(trial.text, 1));
  for (const json& finding : trial.findings) {
    fmt::print("  found {}: {}\n", finding.at("kind").get<std::string>(),
               finding.at("summary").get<std::string>());
  }
}

/// False if it is a miss.
bool score_single(const Trial& trial, Score& score) {
  const DrawnFault& fault = trial.faults.front();
  const bool place = !trial.findings.empty() && names_place(trial.findings[0], fault);
  const bool kind = !trial.findings.empty() && trial.findings[0].at("kind") == fault.kind;
  const bool several =
      place && fault.table.starts_with("link =") && trial.findings[0].at("links").size() > 1;
  score = {score.cases + 1, score.place + int{place}, score.kind + int{kind},
           score.several_cables + int{several}};
  return place && kind;
}

bool report(const std::vector<Trial>& trials) {
  std::map<std::string, Score> kinds;
  Score all;
  std::map<std::size_t, std::pair<int, int>> others;  // Right and all, by the number of faults.
  for (const Trial& trial : trials) {
    bool right = trial.findings.empty();
    if (trial.faults.size() == 1) {
      score_single(trial, all);
      right = score_single(trial, kinds[trial.faults[0].kind]);
    } else if (!trial.faults.empty()) {
      right = std::ranges::all_of(trial.faults, [&](const DrawnFault& fault) {
        return std::ranges::any_of(
            trial.findings, [&](const json& finding) { return names_place(finding, fault); });
      });
    }
    others[trial.faults.size()].first += int{right};
    ++others[trial.faults.size()].second;
    if (!right) {
      print_miss(trial);
    }
  }
  std::vector<Row> rows{{"kind", "cases", "right place", "right kind", "named several cables"}};
  const auto add_row = [&](const std::string& name, const Score& score) {
    rows.push_back({name, std::to_string(score.cases), std::to_string(score.place),
                    std::to_string(score.kind), std::to_string(score.several_cables)});
  };
  for (const auto& [kind, score] : kinds) {
    add_row(kind, score);
  }
  add_row("all", all);
  fmt::print(
      "\n{}\ndouble faults with both named: {} of {}\nhealthy runs without a finding: {} of {}\n",
      align_columns(rows, "<>>>>"), others[2].first, others[2].second, others[0].first,
      others[0].second);
  return all.place >= 0.95 * all.cases && all.kind >= 0.9 * all.cases &&
         others[2].first >= 0.8 * others[2].second && others[0].first == others[0].second;
}

}  // namespace
}  // namespace railyard

int main(int argc, char** argv) {
  using namespace railyard;
  try {
    const std::uint64_t seed = argc > 1 ? std::stoull(argv[1]) : 1;
    std::vector<std::future<std::vector<Trial>>> runs;
    runs.reserve(fabrics.size());
    for (const auto& [name, keys] : fabrics) {
      const bool anew = argc <= 2 || std::count(argv + 2, argv + argc, name) > 0;
      runs.push_back(std::async(std::launch::async, run_fabric, name, keys, seed, anew));
    }
    std::vector<Trial> trials;
    for (auto& finished : runs) {
      std::ranges::move(finished.get(), std::back_inserter(trials));
    }
    return report(trials) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
