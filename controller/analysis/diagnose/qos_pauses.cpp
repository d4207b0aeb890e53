// Follows pause frames back to where they began: a congested port, or one that pauses for nothing.
#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/analysis/diagnose/qos_counters.hpp"

namespace railyard {
namespace {

constexpr std::size_t most_notes = 3;
constexpr Bytes next_to_nothing = 16_KiB;

/// The queues that a node's pauses stopped, those that their nodes stopped, and so on.
struct PauseTree {
  std::vector<std::string> ports;
  int hops = 0;
};

PauseTree trace(const QosCounters& counters, const std::string& root, int priority) {
  PauseTree tree;
  std::set<std::string> seen{root};
  for (std::set<std::string> nodes{root}; !nodes.empty();) {
    const std::size_t before = tree.ports.size();
    std::set<std::string> upstream;
    for (const auto& [queue, counted] : counters.queues) {
      if (queue.priority == priority && counted.paused > Seconds{} &&
          nodes.contains(counters.peer(queue.port).node)) {
        tree.ports.push_back(to_string(queue.port));
        if (seen.insert(queue.port.node).second) {
          upstream.insert(queue.port.node);
        }
      }
    }
    tree.hops += tree.ports.size() > before ? 1 : 0;
    nodes = std::move(upstream);
  }
  return tree;
}

std::string describe(PauseTree tree) {
  constexpr std::size_t most_named = 8;
  const std::size_t count = tree.ports.size();
  if (count > most_named) {
    tree.ports.resize(most_named);
    tree.ports.push_back(fmt::format("and {} more", count - most_named));
  }
  return count == 0 ? "no port stopped"
                    : fmt::format("the pauses reached {} {} upstream: {}", tree.hops,
                                  tree.hops == 1 ? "hop" : "hops", join(tree.ports, ", "));
}

/// Whether the far end stood still, for several readings, while the switch held next to nothing.
bool pauses_while_empty(const QosCounters& counters, const QueueAt& queue) {
  constexpr int enough_readings = 3;
  std::map<Seconds, Bytes> held;  // By the start of a window, which all ports share.
  for (const QueueHistory& history : counters.stage.queues) {
    for (const QueueWindow& window : history.windows) {
      if (history.port.node == queue.port.node) {
        held[window.start] += std::max(window.queued_before, window.queued_after);
      }
    }
  }
  // A NIC is also held by its congestion control, so pauses must account for the whole run.
  const Seconds paused = counters.at(counters.facing(queue)).paused;
  const LinkCounters* far = counters.link(counters.peer(queue.port));
  if (far == nullptr || paused < 0.9 * far->held) {
    return false;
  }
  return std::ranges::count_if(counters.windows(far->from), [&](const QueueWindow& window) {
           return window.held > 0.95 * window.length && held[window.start] < next_to_nothing;
         }) >= enough_readings;
}

bool pauses_for_nothing(const QosCounters& counters, const QueueAt& queue) {
  if (is_host(counters.plan, queue.port.node)) {
    return true;  // A healthy NIC takes packets as fast as its cable brings them.
  }
  bool holds_some = false;
  bool forwarded_some = false;
  for (const auto& [other, counted] : counters.queues) {
    if (other.port.node == queue.port.node && other.priority == queue.priority) {
      holds_some = holds_some || counted.queued > Bytes{};
      forwarded_some = forwarded_some || counted.bytes > Bytes{};
    }
  }
  // The far end may have sent in another priority what this switch takes for this one.
  const LinkCounters* far = counters.link(counters.peer(queue.port));
  const PriorityCounters facing = counters.at(counters.facing(queue));
  const bool received_none =
      facing.bytes == Bytes{} && (!forwarded_some || facing.watchdog_trips > 0 || far == nullptr ||
                                  far->bytes < next_to_nothing);
  return (received_none && !holds_some) || pauses_while_empty(counters, queue);
}

double summed_depth(const QosCounters& counters, const QueueAt& queue) {
  double sum = 0;
  for (const Bytes depth : counters.depths(queue)) {
    sum += static_cast<double>(depth.count);
  }
  return sum;
}

/// Of each switch that paused others, its fullest queue, unless that was mostly paused itself.
std::vector<QueueAt> find_roots(const QosCounters& counters) {
  std::map<std::pair<std::string, int>, std::pair<double, QueueAt>> fullest;
  for (const auto& [queue, counted] : counters.queues) {
    if (counters.pause_frames_of(queue.port.node, queue.priority) > 0 && counted.bytes > Bytes{}) {
      auto& most = fullest[{queue.port.node, queue.priority}];
      most = std::max(most, {summed_depth(counters, queue), queue});
    }
  }
  std::vector<QueueAt> roots;
  for (const auto& [node, most] : fullest) {
    const PriorityCounters counted = counters.at(most.second);
    const Cable* cable = find_cable(counters.plan.cables, most.second.port);
    if (cable != nullptr &&
        counted.paused < counted.bytes / cable->rate * counters.plan.dilation / 20) {
      roots.push_back(most.second);
    }
  }
  return roots;
}

}  // namespace

std::set<QueueAt> find_storms(const QosCounters& counters) {
  std::set<QueueAt> storms;
  for (const auto& [queue, counted] : counters.queues) {
    if (counted.pause_frames > 0 && pauses_for_nothing(counters, queue)) {
      storms.insert(queue);
    }
  }
  return storms;
}

Finding describe_storm(const QosCounters& counters, const QueueAt& storm) {
  const auto cable = counters.cable_of(storm.port);
  const QueueAt far = counters.facing(storm);
  const bool contained = counters.at(far).watchdog_trips > 0;
  return {.kind = FindingKind::pause_storm,
          .links = {cable},
          .direction = cable.first == storm.port ? Direction::tx : Direction::rx,
          .nodes = {storm.port.node},
          .summary = fmt::format("{} sends pause frames without end", to_string(storm.port)),
          .evidence =
              fmt::format("it sent {} for priority {} with no full buffer behind them; {}{}",
                          counters.at(storm).pause_frames, storm.priority,
                          describe(trace(counters, storm.port.node, storm.priority)),
                          contained ? fmt::format("; the watchdog of {} then dropped {} packets",
                                                  to_string(far.port), counters.at(far).drops)
                                    : ""),
          .remedy = fmt::format("reset or replace the device behind {}{}", to_string(storm.port),
                                contained ? "" : ", and enable the PFC watchdog on the switches")};
}

std::vector<Finding> describe_congestion(const QosCounters& counters) {
  std::vector<Finding> notes;
  const std::vector<QueueAt> roots = find_roots(counters);
  for (const QueueAt& root : roots) {
    const PauseTree tree = trace(counters, root.port.node, root.priority);
    if (tree.hops > 0 && notes.size() < most_notes) {
      notes.push_back(
          {.kind = FindingKind::pause_tree,
           .links = {counters.cable_of(root.port)},
           .summary =
               fmt::format("congestion at {} paused {} port{} upstream", to_string(root.port),
                           tree.ports.size(), tree.ports.size() == 1 ? "" : "s"),
           .evidence = fmt::format("it had the switch's fullest queue of priority {}; {}",
                                   root.priority, describe(tree)),
           .remedy = "a pause stops every flow on its cable: if others suffer, let ECN and DCQCN "
                     "slow the senders before XOFF is reached"});
    }
  }
  const auto worst = std::ranges::max_element(counters.queues, {}, [](const auto& entry) {
    return std::pair(entry.second.drops, entry.second.ecn_marks);
  });
  if (worst != counters.queues.end() && worst->second.drops + worst->second.ecn_marks > 0) {
    const auto& [queue, counted] = *worst;
    notes.push_back(
        {.kind = FindingKind::congestion,
         .links = {counters.cable_of(queue.port)},
         .summary = fmt::format("{} was offered more than it can send", to_string(queue.port)),
         .evidence = fmt::format("at priority {} it dropped {} packets and marked {}",
                                 queue.priority, counted.drops, counted.ecn_marks),
         .remedy = counted.drops > 0 ? "make RoCE's priority lossless, or mark it earlier"
                                     : "none is needed: the marks slow the senders"});
  }
  return notes;
}

}  // namespace railyard
