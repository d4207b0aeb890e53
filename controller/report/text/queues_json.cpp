#include "controller/report/text/queues_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <span>

#include "controller/model/result/queues.hpp"

namespace railyard {
namespace {

constexpr std::size_t most_samples = 200;

bool was_used(const PriorityCounters& queue) {
  return queue.bytes > Bytes{} || queue.paused > Seconds{} ||
         queue.drops + queue.headroom_drops + queue.pause_frames > 0;
}

/// Where there are too many, each run of readings is given by its deepest.
Json samples_json(const QueueHistory& history, int priority, double dilation) {
  std::vector<std::pair<Seconds, Bytes>> readings;
  for (const QueueWindow& window : history.windows) {
    if (window.queued_before == Bytes{}) {
      readings.emplace_back(window.start, Bytes{});
    }
    const auto& depths = window.priorities_after;
    const auto own = std::ranges::find(depths, priority, &std::pair<int, Bytes>::first);
    readings.emplace_back(window.start + window.length,
                          own == depths.end() ? Bytes{} : own->second);
  }
  const std::size_t run = (readings.size() + most_samples - 1) / most_samples;
  Json samples = Json::array();
  for (std::span rest(readings); !rest.empty(); rest = rest.subspan(std::min(run, rest.size()))) {
    const auto& [time, depth] = *std::ranges::max_element(rest.first(std::min(run, rest.size())),
                                                          {}, &std::pair<Seconds, Bytes>::second);
    samples.push_back({time.count() / dilation, depth.count});
  }
  return samples;
}

}  // namespace

Json links_json(const std::vector<LinkCounters>& links, double dilation) {
  Json rows = Json::array();
  for (const LinkCounters& link : links) {
    const PriorityCounters total = queue_totals({link});
    Json priorities = Json::array();
    for (const PriorityCounters& queue : link.priorities) {
      if (was_used(queue)) {
        priorities.push_back({{"priority", queue.priority},
                              {"bytes", queue.bytes.count},
                              {"drops", queue.drops},
                              {"headroom_drops", queue.headroom_drops},
                              {"ecn_marks", queue.ecn_marks},
                              {"pause_frames", queue.pause_frames},
                              {"paused_s", queue.paused.count() / dilation},
                              {"watchdog_trips", queue.watchdog_trips}});
      }
    }
    rows.push_back({{"from", to_string(link.from)},
                    {"to", to_string(link.to)},
                    {"bytes", link.bytes.count},
                    {"packets", link.packets},
                    {"drops", link.drops},
                    {"lost", link.lost},
                    {"fcs_errors", link.fcs_errors},
                    {"ecn_marks", total.ecn_marks},
                    {"pause_frames", total.pause_frames},
                    {"priorities", std::move(priorities)}});
  }
  return rows;
}

Json queue_depths_json(const WorkloadResult& workload, const Environment& environment) {
  if (environment.ports != "asic") {
    return nullptr;
  }
  Json rows = Json::array();
  for (const QueueHistory& history : workload.queues) {
    std::map<int, Bytes> peaks;
    for (const QueueWindow& window : history.windows) {
      for (const auto& [priority, depth] : window.priorities_after) {
        peaks[priority] = std::max(peaks[priority], depth);
      }
    }
    for (const auto& [priority, peak] : peaks) {
      if (peak > least_backlog) {
        rows.push_back({{"port", to_string(history.port)},
                        {"priority", priority},
                        {"peak_bytes", peak.count},
                        {"samples", samples_json(history, priority, environment.dilation)}});
      }
    }
  }
  return rows;
}

Json second_half_json(const WorkloadResult& workload, const Environment& environment) {
  const auto half = second_half(workload);
  if (environment.ports != "asic" || !half) {
    return nullptr;
  }
  return {{"start_s", half->start.count() / environment.dilation},
          {"end_s", half->end.count() / environment.dilation},
          {"fairness", half->fairness},
          {"pause_frames", half->pause_frames}};
}

}  // namespace railyard
