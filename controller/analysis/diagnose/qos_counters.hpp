// The QoS diagnosis asks the same few questions of many queues, such as what the queue at the far
// end of a cable counted. QosCounters arranges one stage's counters to answer them.
#pragma once

#include <map>
#include <set>

#include "common/lists.hpp"
#include "controller/analysis/diagnose/evidence.hpp"

namespace railyard {

/// One port at one priority.
struct QueueAt {
  Port port;
  int priority = 0;
  auto operator<=>(const QueueAt&) const = default;
};

class QosCounters {
 public:
  QosCounters(const Fabric& fabric, const StageEvidence& observed);

  /// Returns zeros for a queue that was never used.
  [[nodiscard]] PriorityCounters at(const QueueAt& queue) const { return value_or(queues, queue); }
  [[nodiscard]] const Port& peer(const Port& port) const { return links_.at(port)->to; }
  /// The queue of the same priority at the far end of the cable.
  [[nodiscard]] QueueAt facing(const QueueAt& queue) const {
    return {peer(queue.port), queue.priority};
  }
  /// Null for a port that counted nothing.
  [[nodiscard]] const LinkCounters* link(const Port& port) const { return value_or(links_, port); }
  /// The intervals between readings in which the port had a queue or sent pause frames.
  [[nodiscard]] const std::vector<QueueWindow>& windows(const Port& port) const;
  /// The queue's depth at the end of each of its port's windows.
  [[nodiscard]] std::vector<Bytes> depths(const QueueAt& queue) const;
  /// The pause frames that all of a node's ports sent for the priority.
  [[nodiscard]] std::uint64_t pause_frames_of(const std::string& node, int priority) const;
  /// The port's cable as a finding gives it: the end nearer to the hosts first.
  [[nodiscard]] std::pair<Port, Port> cable_of(const Port& port) const;

  const Fabric& plan;
  const StageEvidence& stage;
  std::map<QueueAt, PriorityCounters> queues;

 private:
  std::map<Port, const LinkCounters*> links_;
  std::map<Port, const QueueHistory*> histories_;
};

/// Queues that sent pause frames with no full buffer behind them.
std::set<QueueAt> find_storms(const QosCounters& counters);
Finding describe_storm(const QosCounters& counters, const QueueAt& storm);
/// Notes on each tree of pauses that has a congested port for its root, and on other congestion.
std::vector<Finding> describe_congestion(const QosCounters& counters);

/// Switches and NICs that do not treat RoCE as the plan, or their neighbours, do.
std::vector<Finding> find_mismatches(const QosCounters& counters, const std::set<QueueAt>& storms);

}  // namespace railyard
