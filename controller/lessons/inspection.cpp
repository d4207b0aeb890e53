#include "controller/lessons/inspection.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "controller/experiment/bench_run.hpp"
#include "controller/report/text/json.hpp"
#include "controller/report/text/table.hpp"

namespace railyard {

Inspection::Inspection(AgentLink& agent, Sitting& sitting, Value answers)
    : agent_(agent),
      sitting_(sitting),
      answers_(std::move(answers)),
      status_(ask<LabStatus>(agent, StatusRequest{})) {}

Bytes Inspection::sent(std::string_view from, std::string_view to) const {
  Bytes bytes;
  for (const LinkCounters& link : status_.links) {
    if (to_string(link.from).starts_with(from) && to_string(link.to).starts_with(to)) {
      bytes += link.bytes;
    }
  }
  return bytes;
}

std::string Inspection::faults_text() const {
  Names faults;
  for (const Fault& fault : status_.faults) {
    faults.push_back(describe(fault));
  }
  return faults.empty() ? "no fault" : join(faults, "; ");
}

Finished Inspection::exec(const std::string& node, std::vector<std::string> argv) {
  Finished finished;
  const auto keep = [&](const Output& output) {
    (output.is_error ? finished.err : finished.out) += output.data;
    return true;
  };
  finished.status =
      railyard::exec(agent_, {node, std::move(argv)}, {.on_output = keep}).value_or(1);
  return finished;
}

std::map<std::string, int> Inspection::routes(const std::string& node) {
  const Finished answer = exec(node, {"ip", "-json", "route", "show"});
  const Json table = Json::parse(answer.out, nullptr, false);
  if (answer.status != 0 || !table.is_array()) {
    throw MachineError(
        fmt::format("cannot read the routes of {}: {}\nRun `railyard down`, and start again", node,
                    trim(answer.err)));
  }
  std::map<std::string, int> widths;
  for (const Json& route : table) {
    widths[route.at("dst")] = route.contains("nexthops")
                                  ? static_cast<int>(route["nexthops"].size())
                                  : static_cast<int>(route.contains("dev"));
  }
  return widths;
}

WorkloadResult Inspection::measure(const std::vector<std::string>& words) {
  return measure_together({words}).front();
}

std::vector<WorkloadResult> Inspection::measure_together(const std::vector<Names>& tenants) {
  const CaseResult outcome = run_bench(agent_, status_, tenants).cases.front();
  if (!outcome.doubts.empty()) {
    throw UntrustedError("the check's own measurement cannot be trusted: " +
                         join(outcome.doubts, "\n"));
  }
  return outcome.workloads;
}

const Value* Inspection::given(std::string_view key) const {
  return Table(answers_, "an answer").find(key);
}

std::optional<std::string> Inspection::answer(std::string_view key) const {
  const Value* value = given(key);
  return value == nullptr ? std::nullopt : std::optional(value->text);
}

std::optional<double> Inspection::number(std::string_view key) const {
  const Value* value = given(key);
  return value == nullptr ? std::nullopt : std::optional(value->as_number(0, 1e15));
}

bool Inspection::step(std::string name, bool passed, std::string seen, std::string hint) {
  steps_.push_back({std::move(name), passed, std::move(seen), passed ? "" : std::move(hint)});
  return passed;
}

bool Inspection::compare_answer(std::string name, const std::string& key, double truth,
                                std::string hint) {
  constexpr double tolerance = 0.05;
  const auto said = number(key);
  if (!said) {
    return step(std::move(name), false, "no answer",
                fmt::format("give it as `railyard lab check {}=NUMBER`", key));
  }
  const auto is_near = [&](double value) { return std::abs(*said - value) <= tolerance * value; };
  if (is_near(truth * 8) || is_near(truth / 8)) {
    hint = "that is out by a factor of 8: bits or bytes? " + hint;
  }
  const char* verdict = *said > truth ? "is too high" : "is too low";
  return step(std::move(name), is_near(truth),
              fmt::format("{}={:g} {}", key, *said, is_near(truth) ? "is right" : verdict),
              std::move(hint));
}

bool Inspection::expect_health(std::string hint) {
  const Health& health = status_.health;
  return step("sessions and pings", health.sessions_down.empty() && health.pings_lost.empty(),
              describe(health), std::move(hint));
}

bool Inspection::passed() const { return std::ranges::all_of(steps_, &CheckStep::passed); }

}  // namespace railyard
