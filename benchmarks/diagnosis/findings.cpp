// Injects seeded random faults on three fabrics, and scores whether the blind diagnosis finds them.
#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/diagnosis/trials.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/report/text/columns.hpp"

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

std::vector<Trial> draw_trials(const TrialFolder& folder, std::uint64_t seed) {
  FaultDraw draw(folder.fabric(), seed);
  std::vector<Trial> trials;
  const auto add = [&](const std::vector<DrawnFault>& faults) {
    Trial trial{fmt::format("{}-{}", folder.fabric().name, trials.size() + 1), faults,
                draw.pick(ordinary_workloads)};
    for (const DrawnFault& fault : faults) {
      trial.workload = fault.workload.empty() ? trial.workload : fault.workload;
    }
    const bool is_sound = folder.accepts(trial);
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
  return trials;
}

struct Score {
  int cases = 0;
  int place = 0;
  int kind = 0;
  int several_cables = 0;
};

/// False if it is a miss.
bool score_single(const Trial& trial, Score& score) {
  const DrawnFault& fault = trial.faults.front();
  const json& findings = trial.outcome.at("findings");
  const bool place = !findings.empty() && names_place(findings[0], fault);
  const bool kind = !findings.empty() && findings[0].at("kind") == fault.kind;
  const bool several =
      place && fault.table.starts_with("link =") && findings[0].at("links").size() > 1;
  score = {score.cases + 1, score.place + int{place}, score.kind + int{kind},
           score.several_cables + int{several}};
  return place && kind;
}

bool report(const std::vector<Trial>& trials) {
  std::map<std::string, Score> kinds;
  Score all;
  std::map<std::size_t, std::pair<int, int>> others;  // Right and all, by the number of faults.
  for (const Trial& trial : trials) {
    const json& findings = trial.outcome.at("findings");
    bool right = findings.empty();
    if (trial.faults.size() == 1) {
      score_single(trial, all);
      right = score_single(trial, kinds[trial.faults[0].kind]);
    } else if (!trial.faults.empty()) {
      right = std::ranges::all_of(trial.faults, [&](const DrawnFault& fault) {
        return std::ranges::any_of(
            findings, [&](const json& finding) { return names_place(finding, fault); });
      });
    }
    others[trial.faults.size()].first += int{right};
    ++others[trial.faults.size()].second;
    if (!right) {
      print_trial("miss", trial);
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

bool score_findings(std::uint64_t seed, const std::vector<std::string>& named) {
  std::vector<Trial> trials;
  for (const auto& [name, keys] : fabrics) {
    const TrialFolder folder(fs::path("build/benchmarks/diagnosis") / std::to_string(seed) / name,
                             keys, workloads);
    auto own = draw_trials(folder, seed ^ stable_hash(name));
    folder.run(own, named.empty() || contains(named, name));
    append(trials, own);
  }
  return report(trials);
}

}  // namespace railyard
