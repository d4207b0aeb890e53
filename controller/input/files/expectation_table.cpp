#include "controller/input/files/expectation_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "common/text.hpp"
#include "controller/input/files/scenario_tables.hpp"
#include "controller/model/observation/finding.hpp"

namespace railyard {
namespace {

constexpr double max_slowdown = 1e6;
constexpr Seconds max_workload_time{86'400};

Names figure_bounds() {
  return {"min_slowdown",
          "max_slowdown",
          "max_time",
          "min_busbw",
          "min_efficiency",
          "max_efficiency",
          "min_scaling_efficiency",
          "min_spine_share",
          "max_spine_share",
          "min_drops",
          "max_drops",
          "max_retransmits",
          "min_fairness"};
}

Names collective_bounds() { return {"min_busbw", "min_efficiency", "max_efficiency"}; }

/// "90G" is bits to this project and bytes to a reader of nccl-tests, and a floor that is eight
/// times too low would never fail.
BitRate read_bus_bandwidth(const Value& value) {
  const std::string text = lower(trim(value.text));
  if (!text.ends_with('s') && !text.ends_with("bit")) {
    value.fail(R"("min_busbw" needs its whole unit; write "90GB/s" for bytes, as nccl-tests does, )"
               R"(or "720Gb/s" for bits)");
  }
  return value.as_rate();
}

bool bounds_iterations(const Expectation& expected) {
  return expected.from_iteration || expected.to_iteration;
}

bool bound_the_same_slowdown(const Expectation& a, const Expectation& b) {
  return bounds_iterations(a) == bounds_iterations(b) &&
         std::max(a.from_iteration.value_or(1), b.from_iteration.value_or(1)) <=
             std::min(a.to_iteration.value_or(INT_MAX), b.to_iteration.value_or(INT_MAX));
}

void check_has_figures(const Table& table, const Workload& workload, const Expectation& expected) {
  if (workload.script) {
    table.forbid(collective_bounds(),
                 fmt::format("is for a collective, and \"{}\" is a {}; name another workload, or "
                             "bound its slowdown",
                             workload.name, workload.script->kind));
  }
  if (collective_name(workload) != "job") {
    table.forbid(
        {"min_scaling_efficiency"},
        fmt::format("is for a job, and \"{}\" is none; name another workload", workload.name));
  }
  if (std::max(expected.from_iteration, expected.to_iteration) > workload.iterations) {
    fail_at(table.place_of(expected.to_iteration ? "to_iteration" : "from_iteration"),
            fmt::format("workload \"{}\" ends after iteration {}; raise its iterations, or name "
                        "earlier ones",
                        workload.name, workload.iterations));
  }
}

void read_diagnosis(const Table& table, Expectation& expected) {
  if (const Value* kind = table.find("finding")) {
    expected.finding =
        finding_kind_named(finding_kinds()[kind->as_choice(finding_kinds(), "kind of finding")]);
  }
  if (const Value* kind = table.find("note")) {
    expected.note = finding_kind_named(note_kinds()[kind->as_choice(note_kinds(), "kind of note")]);
  }
  if (const Value* place = table.find("finding_at")) {
    expected.finding_at = place->as_string();
  }
}

Expectation read_expectation(const Value& value, const std::vector<Workload>& workloads) {
  const Table table(value, "an expectation");
  table.allow(expectation_keys());
  const auto number = [&](std::string_view key, double most) {
    const Value* found = table.find(key);
    return found != nullptr ? std::optional(found->as_number(0, most)) : std::nullopt;
  };
  const auto count = [&](std::string_view key) {
    const Value* found = table.find(key);
    return found != nullptr ? std::optional<std::uint64_t>(found->as_int64(0)) : std::nullopt;
  };
  Expectation result{.min_slowdown = number("min_slowdown", max_slowdown),
                     .max_slowdown = number("max_slowdown", max_slowdown),
                     .min_efficiency = number("min_efficiency", 1),
                     .max_efficiency = number("max_efficiency", 1),
                     .min_scaling_efficiency = number("min_scaling_efficiency", 1),
                     .min_spine_share = number("min_spine_share", 1),
                     .max_spine_share = number("max_spine_share", 1),
                     .min_drops = count("min_drops"),
                     .max_drops = count("max_drops"),
                     .max_retransmits = count("max_retransmits"),
                     .min_fairness = number("min_fairness", 1),
                     .max_findings = count("max_findings")};
  for (const std::string name : port_count_names) {
    if (const auto least = count("min_" + name)) {
      result.min_counts[name] = *least;
    }
    if (const auto most = count("max_" + name)) {
      result.max_counts[name] = *most;
    }
  }
  if (const Value* floor = table.find("min_busbw")) {
    result.min_busbw = read_bus_bandwidth(*floor);
  }
  if (const Value* ceiling = table.find("max_time")) {
    result.max_time = ceiling->as_time(max_workload_time);
  }
  read_diagnosis(table, result);
  table.read_int("from_iteration", result.from_iteration, 1, INT_MAX);
  table.read_int("to_iteration", result.to_iteration, result.from_iteration.value_or(1), INT_MAX);
  if (!result.min_slowdown && !result.max_slowdown) {
    table.forbid({"from_iteration", "to_iteration"},
                 "says where a slowdown is bounded; add min_slowdown or max_slowdown");
  }
  if (const Value* workload = table.find("workload")) {
    result.workload =
        workloads[workload->as_choice(names_of(workloads), "workload of this case")].name;
  }
  if (const Value* status = table.find("status")) {
    const Names statuses{"ok", "failed"};
    result.status = statuses[status->as_choice(statuses, "status")];
  }
  if (result.status == "failed") {
    table.forbid(figure_bounds(),
                 "cannot hold: a failed workload has no slowdown or other figure; remove "
                 "the bound, or the status");
  }
  for (const Workload& workload : workloads) {
    if (result.workload.value_or(workload.name) == workload.name) {
      check_has_figures(table, workload, result);
    }
  }
  return result;
}

void check_compatible(const Expectation& a, const Expectation& b, const Value& place) {
  if (a.workload && b.workload && a.workload != b.workload) {
    return;
  }
  if (a.status != b.status) {
    place.fail(
        "one workload is expected both to fail and to be ok, which is the default status; give "
        "each expectation its own workload, or the same status");
  }
  if (a.min_slowdown && b.max_slowdown && *a.min_slowdown > *b.max_slowdown &&
      bound_the_same_slowdown(a, b)) {
    place.fail(fmt::format("min_slowdown {} is above max_slowdown {}; exchange or correct them",
                           *a.min_slowdown, *b.max_slowdown));
  }
  const auto check_order = [&](const std::string& name, const auto& least, const auto& most) {
    if (most && least > most) {
      place.fail(fmt::format("min_{0} is above max_{0}; exchange or correct them", name));
    }
  };
  check_order("spine_share", a.min_spine_share, b.max_spine_share);
  check_order("efficiency", a.min_efficiency, b.max_efficiency);
  check_order("drops", a.min_drops, b.max_drops);
  for (const auto& [name, most] : b.max_counts) {
    if (a.min_counts.contains(name)) {
      check_order(name, a.min_counts.at(name), std::optional(most));
    }
  }
}

}  // namespace

Names diagnosis_keys() { return {"max_findings", "finding", "finding_at", "note"}; }

Names expectation_keys() {
  Names keys{"workload", "status", "from_iteration", "to_iteration"};
  for (const Names& more : {figure_bounds(), diagnosis_keys()}) {
    keys.insert(keys.end(), more.begin(), more.end());
  }
  for (const std::string name : port_count_names) {
    keys.insert(keys.end(), {"min_" + name, "max_" + name});
  }
  return keys;
}

Names keys_without_figure(const Workload& workload, bool fails) {
  Names keys = fails ? figure_bounds() : workload.script ? collective_bounds() : Names{};
  if (fails) {
    keys.insert(keys.end(), {"from_iteration", "to_iteration"});
  } else if (collective_name(workload) != "job") {
    keys.emplace_back("min_scaling_efficiency");
  }
  return keys;
}

std::vector<Expectation> read_expectations(const Value* list,
                                           const std::vector<Workload>& workloads) {
  std::vector<Expectation> expectations;
  for (const Value& value : tables_of(list)) {
    expectations.push_back(read_expectation(value, workloads));
    for (const auto& other : expectations) {
      check_compatible(expectations.back(), other, value);
      check_compatible(other, expectations.back(), value);
    }
  }
  return expectations;
}

}  // namespace railyard
