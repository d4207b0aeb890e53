#include "controller/input/files/gate.hpp"

#include <algorithm>
#include <set>

#include "controller/input/document/shell_syntax.hpp"
#include "controller/input/files/expectation_table.hpp"
#include "controller/input/files/scenario_tables.hpp"

namespace railyard {
namespace {

constexpr const char* gate_option = "--expect";

bool is_to_fail(const Case& trial, const std::string& workload) {
  return std::ranges::any_of(trial.expectations, [&](const Expectation& expected) {
    return expected.workload.value_or(workload) == workload && expected.status == "failed";
  });
}

/// Returns the one name that the key selects, or all the `names` if the key is absent.
Names in_scope(const Table& gate, const char* key, const Names& names) {
  const Value* name = gate.find(key);
  return name != nullptr ? Names{names[name->as_choice(names, key)]} : names;
}

Value without_keys(Value table, const Names& keys) {
  std::erase_if(table.items, [&](const Value& entry) { return contains(keys, entry.key); });
  return table;
}

/// Adds the bounds to each of the case's workloads that is among `workloads`, and notes in `used`
/// the keys that bound something.
void gate_case(Case& trial, const Scenario& scenario, const Names& workloads, Value bounds,
               std::set<std::string>& used) {
  for (const std::string& name : trial.workloads) {
    if (!contains(workloads, name)) {
      continue;
    }
    const Workload& workload = workload_named(scenario, name);
    const bool fails = is_to_fail(trial, name);
    const Value own = without_keys(bounds, keys_without_figure(workload, fails));
    Expectation expected = read_expectations(&own, {workload}).at(0);
    expected.workload = name;
    expected.status = fails ? "failed" : "ok";
    trial.expectations.push_back(std::move(expected));
    for (const Value& entry : own.items) {
      used.insert(entry.key);
    }
    bounds = without_keys(std::move(bounds), diagnosis_keys());  // A case is diagnosed only once.
  }
}

}  // namespace

void add_gate(Scenario& scenario, const std::string& words) {
  const Value given = parse_words(split_command(words, {gate_option}), gate_option);
  const Table gate(given, gate_option);
  gate.forbid({"status"}, "belongs in the scenario, beside the faults that make a workload fail");
  Names keys = expectation_keys();
  keys.emplace_back("case");
  gate.allow(keys);
  const Value bounds = without_keys(given, {"case", "workload"});
  if (bounds.items.empty()) {
    given.fail("there is no bound; add one, such as max_slowdown=1.2");
  }

  const Names cases = in_scope(gate, "case", names_of(scenario.cases));
  const Names workloads = in_scope(gate, "workload", names_of(scenario.workloads));
  std::set<std::string> used;
  for (Case& trial : scenario.cases) {
    if (contains(cases, trial.name)) {
      gate_case(trial, scenario, workloads, bounds, used);
    }
  }
  for (const Value& entry : bounds.items) {
    if (!used.contains(entry.key)) {
      entry.fail(
          "no workload that this {} covers has that figure, so it could never fail; bound another "
          "figure, or name another case or workload",
          gate_option);
    }
    scenario.diagnose = scenario.diagnose || contains(diagnosis_keys(), entry.key);
  }
}

}  // namespace railyard
