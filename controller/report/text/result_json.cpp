#include "controller/model/result/outcomes.hpp"
#include "controller/report/text/json_parts.hpp"
#include "controller/report/text/queues_json.hpp"

namespace railyard {
namespace {

constexpr int format_version = 1;

Json case_json(const CaseResult& outcome, const Environment& environment) {
  return {{"name", outcome.name},
          {"passed", outcome.failed_expectations.empty()},
          {"trusted", outcome.doubts.empty()},
          {"together", outcome.together},
          {"failed_expectations", outcome.failed_expectations},
          {"doubts", outcome.doubts},
          {"faults", array_of(outcome.faults,
                              [](const FaultResult& entry) {
                                Json json = fault_json(entry.fault);
                                json["applied"] = entry.applied;
                                return json;
                              })},
          {"health", outcome.health ? health_json(*outcome.health) : Json()},
          {"workloads", array_of(outcome.workloads,
                                 [&](const WorkloadResult& workload) {
                                   return workload_json(workload, environment);
                                 })},
          {"links", links_json(outcome.links, environment.dilation)},
          {"explanation", explain(outcome).empty() ? Json() : Json(explain(outcome))},
          {"diagnosed", outcome.diagnosed},
          {"findings", findings_json(outcome.findings)},
          {"notes", findings_json(outcome.notes)}};
}

Json environment_json(const Environment& environment) {
  const bool emulated = environment.on != "hardware";
  return {{"on", environment.on},
          {"launcher", environment.launcher},
          {"kernel", emulated ? Json(environment.kernel) : Json()},
          {"transport", environment.transport},
          {"clock", environment.virtual_time ? "virtual" : "wall"},
          {"dilation", environment.dilation},
          {"ports", emulated ? environment.ports : "hardware"},
          {"version", RAILYARD_VERSION}};
}

Json earlier_run_json(const std::optional<EarlierRun>& run) {
  return run ? Json{{"file", run->file}, {"tolerance", run->tolerance}} : Json();
}

}  // namespace

Json findings_json(const std::vector<Finding>& findings) {
  return array_of(findings, [](const Finding& finding) {
    return Json{
        {"kind", to_string(finding.kind)},
        {"links", array_of(finding.links,
                           [](const auto& link) {
                             return Json::array({to_string(link.first), to_string(link.second)});
                           })},
        {"direction", to_string(finding.direction)},
        {"nodes", finding.nodes},
        {"ranks", finding.ranks},
        {"summary", finding.summary},
        {"evidence", finding.evidence},
        {"remedy", finding.remedy}};
  });
}

Json health_json(const Health& health) {
  return {{"bgp_sessions", health.sessions},
          {"bgp_sessions_down", health.sessions_down},
          {"pings", health.pings},
          {"pings_lost", health.pings_lost}};
}

std::string result_json(const Result& result) {
  return to_text({{"format", format_version},
                  {"scenario", result.scenario},
                  {"fabric", result.fabric.empty() ? Json() : Json(result.fabric)},
                  {"seed", result.seed},
                  {"environment", environment_json(result.environment)},
                  {"passed", result.complete && verdict(result) == ExitCode::ok},
                  {"complete", result.complete},
                  {"error", or_null(result.error)},
                  {"not_run", cases_not_run(result)},
                  {"earlier_run", earlier_run_json(result.earlier_run)},
                  {"warnings", result.warnings},
                  {"cases", array_of(result.cases, [&](const CaseResult& outcome) {
                     return case_json(outcome, result.environment);
                   })}});
}

}  // namespace railyard
