#include "controller/model/result/figures.hpp"
#include "controller/report/text/json_parts.hpp"
#include "controller/report/text/queues_json.hpp"

namespace railyard {
namespace {

Json flow_json(const Flow& flow) {
  return {{"from", flow.from},
          {"to", flow.to},
          {"transport", flow.transport},
          {"plane", flow.plane ? Json(plane_name(*flow.plane)) : Json()},
          {"payload_bytes", flow.payload.count}};
}

Json failover_json(const FailoverEvent& event) {
  return {{"from", event.from},
          {"to", event.to},
          {"plane", plane_name(event.plane)},
          {"iteration", event.iteration},
          {"event", event.restored ? "restored" : "lost"}};
}

Json bandwidth_json(const std::optional<BitRate>& rate) {
  return rate ? Json(gigabytes_per_second(*rate)) : Json();
}

Json percentiles_json(const Figures& figures) {
  Json json;
  for (const auto& [key, percent] :
       {std::pair("min", 0), {"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}}) {
    json[key] = percentile(figures, percent).count();
  }
  return json;
}

Json step_json(const StepFigures& step, Seconds time, double scale) {
  return {{"time_s", time.count()},
          {"full_scale_time_s", time.count() * scale},
          {"full_scale_basis", "extrapolated"},
          {"compute_s", step.compute.count()},
          {"bubble_s", step.bubble.count()},
          {"compute_basis", "modelled"},
          {"exposed_communication_s", step.exposed.count()},
          {"scaling_efficiency", or_null(step.scaling_efficiency)},
          {"rank_variance_s2", step.deviation.count() * step.deviation.count()},
          {"rank_stddev_s", step.deviation.count()},
          {"ranks", array_of(step.ranks, [](const RankStep& rank) {
             return Json{{"time_s", rank.time.count()},
                         {"compute_s", rank.compute.count()},
                         {"waiting_s", (rank.time - rank.compute).count()}};
           })}};
}

Json figures_json(const WorkloadResult& workload, double dilation) {
  const Figures figures = workload.figures.value_or(Figures{});
  const auto& times = figures.iteration_times;
  const auto slowdown_of = [&](Seconds time) { return *slowdown(figures, time); };
  Json json{
      {"time_s", figures.time.count()},
      {"lab_time_s", figures.time.count() * dilation},
      {"algbw_GBps", bandwidth_json(figures.algorithm_bandwidth)},
      {"busbw_GBps", bandwidth_json(figures.bus_bandwidth)},
      {"efficiency", or_null(figures.efficiency)},
      {"slowdown", or_null(slowdown(figures))},
      {"iteration_times_s", array_of(times, [](Seconds time) { return time.count(); })},
      {"iteration_slowdowns", figures.baseline ? array_of(times, slowdown_of) : Json()},
      {"iteration_percentiles_s", times.empty() ? Json() : percentiles_json(figures)},
      {"retransmits", or_null(figures.retransmits)},
      {"drops", or_null(figures.drops)},
      {"cpu_busy", or_null(figures.cpu_busy)},
      {"scale_up_share", shared_memory_share(workload)},
      {"spine_bytes", figures.spine_bytes ? Json(figures.spine_bytes->count) : Json()},
      {"spine_share", or_null(figures.spine_share)},
      {"step", figures.step ? step_json(*figures.step, figures.time, workload.asked.script->scale)
                            : Json()}};
  if (!workload.figures) {
    std::fill(json.begin(), json.end(), nullptr);
  }
  for (const WorkloadFigure* figure : figures_shown(WorkloadFigure::in_result)) {
    const auto value = figure->value(workload);
    const bool is_count = value && figure->unit == WorkloadFigure::Unit::count;
    json[figure->key] = is_count ? Json(static_cast<std::uint64_t>(*value)) : or_null(value);
  }
  return json;
}

/// Null where a key does not apply.
Json settings_json(const Workload& asked) {
  const traffic::Call& call = asked.call;
  const auto is = [&](traffic::Collective collective) { return call.collective == collective; };
  const auto where = [&](bool applies, const Json& value) {
    return applies && !asked.script ? value : Json();
  };
  return {{"reference", or_null(asked.reference)},
          {"scale", asked.script ? Json(asked.script->scale) : Json()},
          {"seed", call.seed},
          {"type", where(true, to_string(call.type))},
          {"op", where(reduces(call.collective), to_string(call.op))},
          {"root", where(has_root(call.collective), call.root)},
          {"algorithm", where(is(traffic::Collective::all_reduce), to_string(call.algorithm))},
          {"skew", where(is(traffic::Collective::all_to_all), call.skew)},
          {"channels", call.channels > 0 ? Json(call.channels) : Json()},
          {"qps", asked.qps},
          {"split", asked.tcp ? Json() : Json(asked.split)},
          {"pxn", call.pxn},
          {"failover", to_string(asked.failover)}};
}

Json seconds_or_null(const std::optional<Seconds>& time) {
  return time ? Json(time->count()) : Json();
}

Json timeline_json(const Timeline& timeline, const std::optional<Figures>& figures) {
  constexpr std::array phases{"before", "during", "after"};
  Json iterations = Json::array();
  for (std::size_t i = 0; i < timeline.iterations.size(); ++i) {
    const auto time = figures ? std::optional(figures->iteration_times.at(i)) : std::nullopt;
    iterations.push_back(
        {{"iteration", i + 1},
         {"phase", phases.at(static_cast<std::size_t>(timeline.iterations[i].phase))},
         {"lab_start_s", timeline.iterations[i].start.count()},
         {"time_s", seconds_or_null(time)},
         {"slowdown", time ? or_null(slowdown(*figures, time)) : Json()}});
  }
  return {{"fault_start_lab_s", seconds_or_null(timeline.fault_start)},
          {"fault_end_lab_s", seconds_or_null(timeline.fault_end)},
          {"time_to_recover_lab_s", seconds_or_null(timeline.time_to_recover)},
          {"iterations", iterations}};
}

}  // namespace

Json workload_json(const WorkloadResult& workload, const Environment& environment) {
  Json json{{"name", workload.asked.name},   {"collective", collective_name(workload.asked)},
            {"ranks", workload.ranks},       {"size_bytes", workload.size.count},
            {"status", status_of(workload)}, {"error", or_null(workload.error)},
            {"wrong", workload.wrong},       {"basis", "measured"}};
  json.update(figures_json(workload, environment.dilation));
  const PredictedFigures& predicted = workload.predicted;
  json.update(
      Json{{"predicted_slowdown", or_null(predicted.slowdown)},
           {"predicted_time_s", seconds_or_null(predicted.time)},
           {"not_predicted", predicted.reason.empty() ? Json() : Json(predicted.reason)},
           {"earlier_time_s", seconds_or_null(workload.earlier_time)},
           {"timeline",
            workload.timeline ? timeline_json(*workload.timeline, workload.figures) : Json()}});
  json.update(settings_json(workload.asked));
  json.update(Json{{"transport", workload.transport},
                   {"path_mtu", workload.path_mtu > 0 ? Json(workload.path_mtu) : Json()},
                   {"timeout", or_null(workload.timeout)},
                   {"retry_count", or_null(workload.retry_count)},
                   {"traffic_class", workload.traffic_class},
                   {"rank_names", workload.rank_names},
                   {"flows", array_of(workload.flows, flow_json)},
                   {"failovers", array_of(workload.failovers, failover_json)},
                   {"queue_depths", queue_depths_json(workload, environment)},
                   {"second_half", second_half_json(workload, environment)}});
  return json;
}

}  // namespace railyard
