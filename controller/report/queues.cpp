#include "controller/report/queues.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "common/text.hpp"

namespace railyard {
namespace {

/// Less than this is an acknowledgement or two, not data that waits.
constexpr Bytes backlog = 2_KiB;
constexpr std::size_t most_samples = 200;
constexpr std::size_t most_queues_described = 4;

void add_counts(PriorityCounters& total, const LinkCounters& link) {
  for (const PriorityCounters& queue : link.priorities) {
    total.drops += queue.drops;
    total.headroom_drops += queue.headroom_drops;
    total.ecn_marks += queue.ecn_marks;
    total.pause_frames += queue.pause_frames;
    total.watchdog_trips += queue.watchdog_trips;
  }
}

bool was_used(const PriorityCounters& queue) {
  return queue.bytes > Bytes{} || queue.paused > Seconds{} ||
         queue.drops + queue.headroom_drops + queue.pause_frames > 0;
}

/// A window that is partly inside counts for that part.
template <typename Count>
double sum_within(const QueueHistory& history, const SecondHalf& half, Count count) {
  double sum = 0;
  for (const QueueWindow& window : history.windows) {
    const Seconds inside =
        std::min(window.start + window.length, half.end) - std::max(window.start, half.start);
    sum += std::max(0.0, inside / window.length) * static_cast<double>(count(window));
  }
  return sum;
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

std::string describe_counts(const PriorityCounters& queue) {
  std::vector<std::string> parts;
  for (const auto& [count, what] : {std::pair{queue.drops, "dropped"},
                                    {queue.headroom_drops, "found no headroom"},
                                    {queue.ecn_marks, "marked"}}) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", count, what));
    }
  }
  for (const auto& [count, what] :
       {std::pair{queue.pause_frames, "pause frame"}, {queue.watchdog_trips, "watchdog trip"}}) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}{}", count, what, count == 1 ? "" : "s"));
    }
  }
  return join(parts, ", ");
}

}  // namespace

PriorityCounters queue_totals(const std::vector<LinkCounters>& links) {
  PriorityCounters total;
  for (const LinkCounters& link : links) {
    add_counts(total, link);
  }
  return total;
}

std::optional<SecondHalf> second_half(const WorkloadResult& workload) {
  std::set<Port> ports;
  for (const Path& path : workload.paths) {
    ports.insert(path.from);
  }
  std::vector<const QueueHistory*> senders;
  Seconds start{};
  Seconds end = Seconds::max();
  const auto has_data = [](const QueueWindow& window) { return window.queued_after > backlog; };
  for (const QueueHistory& history : workload.queues) {
    const auto& windows = history.windows;
    const auto first = std::ranges::find_if(windows, has_data);
    if (ports.contains(history.port) && first != windows.end()) {
      const QueueWindow& last = *std::find_if(windows.rbegin(), windows.rend(), has_data);
      start = std::max(start, first->start);
      end = std::min(end, last.start + last.length);
      senders.push_back(&history);
    }
  }
  if (senders.empty() || senders.size() < ports.size() || end <= start) {
    return std::nullopt;
  }
  SecondHalf half{(start + end) / 2, end};
  double sum = 0;
  double squares = 0;
  for (const QueueHistory* sender : senders) {
    const double sent =
        sum_within(*sender, half, [](const QueueWindow& window) { return window.sent.count; });
    sum += sent;
    squares += sent * sent;
  }
  half.fairness = sum == 0 ? 1 : sum * sum / (static_cast<double>(senders.size()) * squares);
  double pauses = 0;
  for (const QueueHistory& history : workload.queues) {
    pauses +=
        sum_within(history, half, [](const QueueWindow& window) { return window.pause_frames; });
  }
  half.pause_frames = std::llround(pauses);
  return half;
}

Json links_json(const std::vector<LinkCounters>& links, double dilation) {
  Json rows = Json::array();
  for (const LinkCounters& link : links) {
    PriorityCounters total;
    add_counts(total, link);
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
      if (peak > backlog) {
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

std::vector<std::string> describe_queues(const CaseResult& outcome,
                                         const Environment& environment) {
  using Entry = std::pair<const LinkCounters*, const PriorityCounters*>;
  std::vector<Entry> eventful;
  for (const LinkCounters& link : outcome.links) {
    for (const PriorityCounters& queue : link.priorities) {
      if (!describe_counts(queue).empty()) {
        eventful.emplace_back(&link, &queue);
      }
    }
  }
  std::ranges::stable_sort(eventful, std::greater(), [](const Entry& entry) {
    const PriorityCounters& queue = *entry.second;
    return std::tuple(queue.watchdog_trips, queue.drops, queue.ecn_marks, queue.pause_frames);
  });
  std::vector<std::string> lines;
  for (const auto& [link, queue] : eventful) {
    if (lines.size() == most_queues_described) {
      lines.push_back(fmt::format("all {} such queues: {}", eventful.size(),
                                  describe_counts(queue_totals(outcome.links))));
      break;
    }
    lines.push_back(fmt::format(
        "{} priority {}: {}{}", to_string(link->from), queue->priority, describe_counts(*queue),
        queue->paused > Seconds{}
            ? ", paused for " + to_string(queue->paused / environment.dilation)
            : ""));
  }
  return lines;
}

}  // namespace railyard
