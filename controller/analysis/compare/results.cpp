#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/analysis/compare/comparison.hpp"
#include "controller/analysis/compare/matching.hpp"

namespace railyard {
namespace {

struct Named {
  std::string name;
  JsonInput value;
};

std::vector<Named> by_name(const JsonInput& list) {
  std::vector<Named> all;
  for (const JsonInput& item : list.items()) {
    all.push_back({item["name"].text(), item});
  }
  return all;
}

bool same_name(const Named& one, const Named& other) { return one.name == other.name; }

bool is_false(const JsonInput& flag) { return flag && !flag.truth(); }

void warn_of_changes(const std::string& subject, const std::string& changes, Remarks& remarks) {
  if (!changes.empty()) {
    remarks.warnings.push_back(fmt::format("{}: {}", subject, changes));
  }
}

/// Key by key, as a later version may add keys, and a tool may have rewritten 1.0 as 1.
bool same_fault(const JsonInput& before, const JsonInput& after) {
  std::vector<std::string> keys = before.keys();
  std::erase(keys, "applied");
  keys.insert(keys.end(), {"node", "at_iteration", "for_iterations", "at_s", "duration_s"});
  return describe_changes(before, after, keys).empty();
}

void warn_of_doubts(const char* side, const JsonInput& result, Remarks& remarks) {
  if (is_false(result["complete"])) {
    remarks.warnings.push_back(
        fmt::format("the {} result is incomplete: its run was cut short", side));
  }
  for (const auto& [name, outcome] : by_name(result["cases"])) {
    if (is_false(outcome["trusted"])) {
      std::vector<std::string> doubts;
      for (const JsonInput& doubt : outcome["doubts"].items_if_any()) {
        doubts.push_back(doubt.shown());
      }
      remarks.warnings.push_back(fmt::format("case {} of the {} result is untrusted{}{}", name,
                                             side, doubts.empty() ? "" : ": ", join(doubts, "; ")));
    }
  }
}

WorkloadFigures figures_of(const JsonInput& workload, const JsonInput& outcome) {
  WorkloadFigures figures{.collective = workload["collective"].shown(),
                          .ranks = workload["ranks"] ? workload["ranks"].integer() : 0,
                          .size = {workload["size_bytes"] ? workload["size_bytes"].count() : 0},
                          .status = workload["status"].text(),
                          .trusted = !is_false(outcome["trusted"])};
  for (const WorkloadFigure* figure : figures_shown(WorkloadFigure::in_compare)) {
    if (const auto value = workload[figure->key].number_if_any()) {
      figures.values[figure] = *value;
    }
  }
  return figures;
}

template <typename Describe>
void list_unpaired(const Matching<Named>& matching, Remarks& remarks, Describe describe) {
  for (const Named* item : matching.only_old) {
    remarks.only_old.push_back(describe(item->name));
  }
  for (const Named* item : matching.only_new) {
    remarks.only_new.push_back(describe(item->name));
  }
}

CasePair compare_cases(const std::string& name, const JsonInput& before, const JsonInput& after,
                       Remarks& remarks) {
  CasePair pair{name, !is_false(before["passed"]), !is_false(after["passed"])};
  pair.same_faults = std::ranges::equal(before["faults"].items_if_any(),
                                        after["faults"].items_if_any(), same_fault);
  if (!pair.same_faults) {
    remarks.warnings.push_back(
        fmt::format("case {} has different faults in the two results", name));
  }
  const std::vector<Named> old_workloads = by_name(before["workloads"]);
  const std::vector<Named> new_workloads = by_name(after["workloads"]);
  const Matching<Named> matching = match(old_workloads, new_workloads, same_name);
  list_unpaired(matching, remarks, [&](const std::string& workload) {
    return fmt::format("workload {} of case {}", workload, name);
  });
  for (const auto& [one, other] : matching.pairs) {
    WorkloadPair workload{one->name, figures_of(one->value, before),
                          figures_of(other->value, after)};
    workload.difference =
        describe_changes(one->value, other->value, {"collective", "size_bytes", "ranks", "scale"});
    warn_of_changes(fmt::format("workload {} differs", one->name), workload.difference, remarks);
    workload.time_ratio =
        time_ratio(workload.before.value(time_figure), workload.after.value(time_figure));
    pair.workloads.push_back(std::move(workload));
  }
  return pair;
}

}  // namespace

std::string describe_changes(const JsonInput& before, const JsonInput& after,
                             const std::vector<std::string>& keys) {
  const auto shown = [](const JsonInput& value) { return value ? value.shown() : "none"; };
  std::vector<std::string> changes;
  for (const std::string& key : keys) {
    if (before[key].shown() != after[key].shown()) {
      changes.push_back(
          fmt::format("{} was {} and is {}", key, shown(before[key]), shown(after[key])));
    }
  }
  return join(changes, ", ");
}

ResultComparison compare_results(const JsonInput& before, const JsonInput& after) {
  ResultComparison comparison;
  Remarks& remarks = comparison.remarks;
  warn_of_changes("the environments differ",
                  describe_changes(before["environment"], after["environment"],
                                   {"on", "launcher", "kernel", "transport", "clock", "dilation",
                                    "ports", "version"}),
                  remarks);
  warn_of_changes("the scenarios differ",
                  describe_changes(before, after, {"scenario", "fabric", "seed"}), remarks);
  warn_of_doubts("old", before, remarks);
  warn_of_doubts("new", after, remarks);

  const std::vector<Named> old_cases = by_name(before["cases"]);
  const std::vector<Named> new_cases = by_name(after["cases"]);
  const Matching<Named> matching = match(old_cases, new_cases, same_name);
  list_unpaired(matching, remarks, [](const std::string& name) { return "case " + name; });
  for (const auto& [one, other] : matching.pairs) {
    comparison.cases.push_back(compare_cases(one->name, one->value, other->value, remarks));
  }
  // A workload that differs does so in every case.
  std::vector<std::string> distinct;
  for (std::string& warning : remarks.warnings) {
    if (std::ranges::count(distinct, warning) == 0) {
      distinct.push_back(std::move(warning));
    }
  }
  remarks.warnings = std::move(distinct);
  return comparison;
}

}  // namespace railyard
