// The counters of ASIC ports, arranged for the questions that the QoS diagnosis asks.
#pragma once

#include <map>
#include <set>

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

  /// Zeros for a queue that was never used.
  [[nodiscard]] PriorityCounters at(const QueueAt& queue) const;
  [[nodiscard]] const Port& peer(const Port& port) const { return links_.at(port)->to; }
  [[nodiscard]] QueueAt facing(const QueueAt& queue) const;
  /// Null for a port that counted nothing.
  [[nodiscard]] const LinkCounters* link(const Port& port) const;
  /// The readings at which it had a queue.
  [[nodiscard]] const std::vector<QueueWindow>& windows(const Port& port) const;
  /// Its depth at each of those.
  [[nodiscard]] std::vector<Bytes> depths(const QueueAt& queue) const;
  /// Over all of a node's ports.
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
