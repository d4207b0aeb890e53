// Switches that have equal paths, and do not spread flow labels over them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "controller/analysis/diagnose/context.hpp"

namespace railyard {
namespace {

/// How unlikely a pattern must be, under a fair hash, to count as a fault.
constexpr double beyond_chance = 1e-7;

/// Flow labels, by the port that they left by.
using Split = std::map<std::string, int>;

struct Choices {
  std::map<std::pair<Port, Port>, Split> by_pair;
  /// By the switch that they came from, and the ECMP group that they met.
  std::map<std::pair<std::string, std::vector<std::string>>, Split> by_entry;
  /// Switches that chose among equal paths for the same packets, one hop or more earlier.
  std::set<std::string> earlier;
};

int total(const Split& split) {
  int sum = 0;
  for (const auto& [port, labels] : split) {
    sum += labels;
  }
  return sum;
}

std::map<std::string, Choices> collect_choices(const Fabric& plan, const Survey& survey) {
  std::map<std::pair<std::string, Port>, std::vector<std::string>> groups;
  for (const Forwarding& row : survey.routes) {
    // Traces cannot tell next hops apart that share a port, or lie behind a bridge.
    const auto is_own_cable = [&](const std::string& name) {
      return std::ranges::count(row.ports, name) == 1 &&
             (plan.generated || find_cable(plan.cables, {row.node, name}) != nullptr);
    };
    if (row.ports.size() > 1 && std::ranges::all_of(row.ports, is_own_cable)) {
      std::ranges::sort(groups[{row.node, row.destination}] = row.ports);
    }
  }
  std::map<std::string, Choices> choices;
  for (const auto& [path, labels] : survey.paths) {
    std::set<std::string> earlier;
    std::string previous;
    for (const Port& hop : path.hops) {
      const auto group = groups.find({hop.node, path.to});
      if (group != groups.end() && std::ranges::count(group->second, hop.name) > 0) {
        Choices& own = choices[hop.node];
        own.by_pair[{path.from, path.to}][hop.name] += labels;
        own.by_entry[{previous, group->second}][hop.name] += labels;
        own.earlier.insert(earlier.begin(), earlier.end());
        earlier.insert(hop.node);
      }
      previous = hop.node;
    }
  }
  return choices;
}

bool never_splits_a_pair(const Choices& choices) {
  double chance = 1;
  for (const auto& [pair, split] : choices.by_pair) {
    if (split.size() > 1) {
      return false;
    }
    chance *= std::pow(0.5, total(split) - 1);
  }
  return chance < beyond_chance;
}

/// Those that no flow label from some neighbour ever takes.
std::set<Port> shunned_ports(const std::string& node, const Choices& choices) {
  std::set<Port> idle;
  for (const auto& [entry, split] : choices.by_entry) {
    const std::vector<std::string>& ports = entry.second;
    const double used = static_cast<double>(split.size()) / static_cast<double>(ports.size());
    // Any of the ports could have been the idle ones.
    if (std::pow(used, total(split)) * std::exp2(std::min<std::size_t>(ports.size(), 64)) <
        beyond_chance) {
      for (const auto& port : ports) {
        if (!split.contains(port)) {
          idle.insert({node, port});
        }
      }
    }
  }
  return idle;
}

}  // namespace

void examine_hashing(DiagnosisContext& context) {
  if (context.found(FindingKind::flap)) {
    return;
  }
  const auto choices = collect_choices(context.plan, context.survey);
  std::vector<std::string> blind;
  std::set<std::string> alike;
  std::set<Port> idle;
  for (const auto& [node, own] : choices) {
    const auto unused = shunned_ports(node, own);
    const bool follows_a_fair_choice = std::ranges::any_of(
        own.earlier, [&](const auto& other) { return !never_splits_a_pair(choices.at(other)); });
    if (follows_a_fair_choice && !unused.empty()) {
      idle.insert(unused.begin(), unused.end());
      alike.insert(node);
      alike.insert(own.earlier.begin(), own.earlier.end());
    } else if (never_splits_a_pair(own)) {
      blind.push_back(node);
    }
  }
  if (!blind.empty()) {
    context.diagnosis.findings.push_back(
        {.kind = FindingKind::ecmp,
         .nodes = blind,
         .summary = "ECMP ignores ports on " + join(blind, ", "),
         .evidence = "between any two hosts, every flow label takes the same next hop there",
         .remedy = "hash UDP ports too (on Linux, fib_multipath_hash_policy = 1); until then more "
                   "QPs cannot help"});
  }
  if (!idle.empty()) {
    Finding& finding =
        context.diagnosis.findings.emplace_back(context.about(FindingKind::ecmp, idle));
    finding.nodes = {alike.begin(), alike.end()};
    finding.summary = "two tiers hash alike, so the upper one repeats the lower one's choice";
    finding.evidence = fmt::format(
        "{} is in an ECMP group, and of the flow labels that reach {} from one neighbour, none "
        "takes it",
        to_string(*idle.begin()), idle.begin()->node);
    finding.remedy = "give each switch a hash seed of its own (on Linux, fib_multipath_hash_seed)";
  }
}

}  // namespace railyard
