#include <fmt/core.h>

#include "controller/formats/scenario_tables.hpp"

namespace railyard {
namespace {

constexpr double max_slowdown = 1e6;

Expectation read_expectation(const Value& value, const Names& workloads) {
  const Table table(value, "an expectation");
  table.allow({"workload", "status", "min_slowdown", "max_slowdown", "min_efficiency", "max_drops",
               "max_retransmits", "max_findings"});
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
                     .max_drops = count("max_drops"),
                     .max_retransmits = count("max_retransmits"),
                     .max_findings = count("max_findings")};
  if (const Value* workload = table.find("workload")) {
    result.workload = workloads[workload->as_choice(workloads, "workload of this case")];
  }
  if (const Value* status = table.find("status")) {
    const Names statuses{"ok", "failed"};
    result.status = statuses[status->as_choice(statuses, "status")];
  }
  if (result.status == "failed" &&
      (result.min_slowdown || result.max_slowdown || result.min_efficiency)) {
    table.at("status").fail(
        "a failed workload has no slowdown or efficiency; remove those bounds, or the status");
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
  if (a.min_slowdown && b.max_slowdown && *a.min_slowdown > *b.max_slowdown) {
    place.fail(fmt::format("min_slowdown {} is above max_slowdown {}; exchange or correct them",
                           *a.min_slowdown, *b.max_slowdown));
  }
}

}  // namespace

std::vector<Expectation> read_expectations(const Value* list, const Names& workloads) {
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
