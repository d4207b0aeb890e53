#include "controller/cli/gate_arguments.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/input/document/document.hpp"
#include "controller/input/files/gate.hpp"

namespace railyard {
namespace {

constexpr const char* default_tolerance = "5%";

/// The sign is required, as 0.05 could be a share or a percentage.
double read_tolerance(std::string_view given) {
  constexpr double most_percent = 1000;
  std::string_view number = trim(given);
  if (number.ends_with('%')) {
    number.remove_suffix(1);
  } else if (number != "0") {
    throw InputError(
        fmt::format("--tolerance: {} is not a percentage; write one such as 5%", in_quotes(given)));
  }
  const Value percent{.type = Value::Type::word,
                      .place = {"--tolerance"},
                      .text = std::string(trim(number)),
                      .key = "percent"};
  return percent.as_number(0, most_percent) / 100;
}

}  // namespace

void GateArguments::add_to(Subcommand& command) {
  command.option("--expect", expect, "KEY=VALUE",
                 "A bound for every case: max_slowdown, min_busbw, max_drops, max_findings, or "
                 "another key of `expect`; 'case=NAME ...' narrows it");
  command.option("--baseline", baseline, "FILE",
                 "Fail if a workload takes longer than in this earlier result.json");
  command.option(
      "--tolerance", tolerance, "PERCENT",
      fmt::format("With --baseline: how much longer is allowed (default {})", default_tolerance));
  command.flag("--allow-unmatched", allow_unmatched,
               "With --baseline: only warn of cases and workloads that cannot be compared");
}

void GateArguments::add_expectations(Scenario& scenario) const {
  for (const std::string& words : expect) {
    add_gate(scenario, words);
  }
}

std::optional<Baseline> GateArguments::read_baseline(const Result& start, const Scenario& scenario,
                                                     const std::filesystem::path& output) const {
  if (baseline.empty()) {
    if (!tolerance.empty() || allow_unmatched) {
      throw InputError(
          "--tolerance and --allow-unmatched are about an earlier result: add --baseline FILE");
    }
    return std::nullopt;
  }
  if (baseline.size() > 1 || baseline.front().empty()) {
    throw InputError("--baseline takes one path: give a result.json, or its folder");
  }
  const double share = read_tolerance(tolerance.empty() ? default_tolerance : tolerance);
  return Baseline({baseline.front(), share, allow_unmatched, output}, start, scenario);
}

}  // namespace railyard
