#include "controller/report/json.hpp"

#include <nlohmann/json.hpp>

namespace railyard {
namespace {

constexpr int format_version = 1;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename T, typename Convert>
Json array_of(const std::vector<T>& items, Convert convert) {
  Json array = Json::array();
  for (const T& item : items) {
    array.push_back(convert(item));
  }
  return array;
}

Json flow_json(const Flow& flow) {
  return {{"from", flow.from},
          {"to", flow.to},
          {"transport", flow.transport},
          {"plane", flow.plane ? Json(plane_name(*flow.plane)) : Json()},
          {"payload_bytes", flow.payload.count}};
}

Json figures_json(const WorkloadResult& workload, double dilation) {
  const Figures figures = workload.figures.value_or(Figures{});
  Json json{{"time_s", figures.time.count()},
            {"lab_time_s", figures.time.count() * dilation},
            {"algbw_GBps", gigabytes_per_second(figures.algorithm_bandwidth)},
            {"busbw_GBps", gigabytes_per_second(figures.bus_bandwidth)},
            {"efficiency", or_null(figures.efficiency)},
            {"slowdown", or_null(figures.slowdown)},
            {"predicted_slowdown", nullptr},
            {"iteration_times_s",
             array_of(figures.iteration_times, [](Seconds time) { return time.count(); })}};
  if (!workload.figures) {
    std::fill(json.begin(), json.end(), nullptr);
  }
  return json;
}

Json workload_json(const WorkloadResult& workload, double dilation) {
  Json json{{"name", workload.name},         {"collective", workload.collective},
            {"ranks", workload.ranks},       {"size_bytes", workload.size.count},
            {"status", status_of(workload)}, {"error", or_null(workload.error)},
            {"wrong", workload.wrong},       {"basis", "measured"}};
  json.update(figures_json(workload, dilation));
  json.update(Json{{"retransmits", or_null(workload.retransmits)},
                   {"drops", or_null(workload.drops)},
                   {"cpu_busy", or_null(workload.cpu_busy)},
                   {"transport", workload.transport},
                   {"path_mtu", workload.path_mtu > 0 ? Json(workload.path_mtu) : Json()},
                   {"timeout", workload.timeout},
                   {"retry_count", workload.retry_count},
                   {"traffic_class", workload.traffic_class},
                   {"rank_names", workload.rank_names},
                   {"flows", array_of(workload.flows, flow_json)}});
  return json;
}

Json case_json(const CaseResult& outcome, double dilation) {
  return {{"name", outcome.name},
          {"passed", outcome.failed_expectations.empty()},
          {"trusted", outcome.doubts.empty()},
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
                                   return workload_json(workload, dilation);
                                 })},
          {"links", links_json(outcome.links)},
          {"findings", Json::array()},
          {"notes", Json::array()}};
}

Json environment_json(const Environment& environment) {
  const bool emulated = environment.on != "hardware";
  return {{"on", environment.on},
          {"launcher", environment.launcher},
          {"kernel", emulated ? Json(environment.kernel) : Json()},
          {"transport", environment.transport},
          {"clock", environment.on == "sandbox" ? "virtual" : "wall"},
          {"dilation", environment.dilation},
          {"ports", emulated ? "tc" : "hardware"},
          {"version", RAILYARD_VERSION}};
}

void add_timing(Json& json, const Fault& fault) {
  if (fault.at_iteration) {
    json["at_iteration"] = *fault.at_iteration;
  }
  if (fault.for_iterations) {
    json["for_iterations"] = *fault.for_iterations;
  }
  if (fault.at) {
    json["at_s"] = fault.at->count();
  }
  if (fault.duration) {
    json["duration_s"] = fault.duration->count();
  }
}

}  // namespace

Json fault_json(const Fault& fault) {
  Json json{{"kind", to_string(fault.kind)}};
  if (fault.links.size() == 1) {
    json["link"] = to_string(fault.links.front());
    json["direction"] = to_string(fault.direction);
  }
  switch (fault.kind) {
    case FaultKind::rate:
      json["factor"] = fault.factor;
      break;
    case FaultKind::loss:
      json["percent"] = fault.percent;
      break;
    case FaultKind::delay:
      json["time_s"] = fault.time.count();
      json["jitter_s"] = fault.jitter.count();
      break;
    case FaultKind::swap:
      json["links"] = array_of(fault.links, [](const Port& port) { return to_string(port); });
      break;
    case FaultKind::plane_down:
      json["plane"] = plane_name(fault.plane);
      break;
    case FaultKind::command:
      json["apply"] = fault.apply;
      json["heal"] = fault.heal;
      break;
    case FaultKind::down:
      break;
  }
  add_timing(json, fault);
  return json;
}

Json health_json(const Health& health) {
  return {{"bgp_sessions", health.sessions},
          {"bgp_sessions_down", health.sessions_down},
          {"pings", health.pings},
          {"pings_lost", health.pings_lost}};
}

Json links_json(const std::vector<LinkCounters>& links) {
  // A tc port neither marks nor pauses.
  return array_of(links, [](const LinkCounters& link) {
    return Json{{"from", to_string(link.from)},
                {"to", to_string(link.to)},
                {"bytes", link.bytes.count},
                {"packets", link.packets},
                {"drops", link.drops},
                {"ecn_marks", 0},
                {"pause_frames", 0}};
  });
}

std::string to_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string result_json(const Result& result) {
  const double dilation = result.environment.dilation;
  return to_text({{"format", format_version},
                  {"scenario", result.scenario},
                  {"fabric", result.fabric.empty() ? Json() : Json(result.fabric)},
                  {"seed", result.seed},
                  {"environment", environment_json(result.environment)},
                  {"passed", result.complete && verdict(result) == ExitCode::ok},
                  {"complete", result.complete},
                  {"warnings", result.warnings},
                  {"cases", array_of(result.cases, [&](const CaseResult& outcome) {
                     return case_json(outcome, dilation);
                   })}});
}

}  // namespace railyard
