// Holds what each queue counted against the planned profiles, and against its neighbours.
#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/analysis/diagnose/qos_counters.hpp"

namespace railyard {
namespace {

/// Fewer marks than this prove nothing.
constexpr std::uint64_t enough = 20;

class Examination {
 public:
  Examination(const QosCounters& counters, const std::set<QueueAt>& storms)
      : counters_(counters), qos_(*counters.plan.qos), storms_(storms) {
    for (const JobEvidence& job : counters.stage.jobs) {
      for (const FlowEvidence& flow : job.flows) {
        follow(job, flow);
      }
    }
  }

  std::vector<Finding> run() {
    for (const auto& [port, traffic] : traffic_) {
      check_classification(port, traffic);
    }
    for (const auto& [queue, counted] : counters_.queues) {
      check_pauses(queue, counted);
    }
    for (const auto& [queue, counted] : counters_.queues) {
      if (traffic_.contains(queue.port)) {
        check_drops(queue, counted);
        check_marking(queue, counted);
        check_notification(queue, counted);
      }
    }
    // A NIC's wrong DSCP also shows in each switch that its packets cross.
    if (nic_misclassifies_) {
      std::erase_if(findings_, [&](const Finding& finding) {
        return !is_host(counters_.plan, finding.nodes.front());
      });
    }
    return std::move(findings_);
  }

 private:
  /// The jobs' data that left by one port.
  struct Traffic {
    std::set<int> dscps;
    std::set<std::string> senders;
    bool ecn_capable_roce = true;
  };

  void follow(const JobEvidence& job, const FlowEvidence& flow) {
    // A job reports its first rank's class. If that is its profile's, each rank has its own's.
    int dscp = job.traffic_class / 4;
    if (!job.rank_ports.empty() && !job.rank_ports[0].empty() &&
        job.traffic_class == qos_.of(job.rank_ports[0][0].node).roce_dscp * 4 + 2) {
      dscp = qos_.of(flow.path.from.node).roce_dscp;
    }
    for (const Port& hop : flow.path.hops) {
      if (counters_.link(hop) != nullptr) {
        Traffic& traffic = traffic_[hop];
        traffic.dscps.insert(dscp);
        traffic.senders.insert(flow.path.from.node);
        traffic.ecn_capable_roce &= job.traffic_class % 4 != 0 && !job.sockets;
      }
    }
  }

  /// One for each node: the first that is found explains the rest.
  void report(const std::string& node, std::string summary, std::string evidence,
              std::string remedy, std::vector<std::pair<Port, Port>> links = {}) {
    if (blamed_.insert(node).second) {
      findings_.push_back({.kind = FindingKind::qos,
                           .links = std::move(links),
                           .nodes = {node},
                           .summary = std::move(summary),
                           .evidence = std::move(evidence),
                           .remedy = std::move(remedy)});
    }
  }

  void check_classification(const Port& port, const Traffic& traffic) {
    const auto& queues = counters_.link(port)->priorities;
    const auto busiest = std::ranges::max_element(queues, {}, &PriorityCounters::bytes);
    if (busiest == queues.end() || busiest->bytes < 32_KiB) {
      return;
    }
    const int dscp = *traffic.dscps.begin();
    const int planned = qos_.of(port.node).priority_of(dscp);
    if (counters_.at({port, planned}).bytes.count > busiest->bytes.count / 20) {
      return;
    }
    if (is_host(counters_.plan, port.node)) {
      nic_misclassifies_ = true;
    }
    report(port.node,
           fmt::format("{} queues RoCE in priority {}, and the plan puts DSCP {} in priority {}",
                       port.node, busiest->priority, dscp, planned),
           fmt::format("{} sent {} in priority {} and {} in priority {}", to_string(port),
                       to_string(busiest->bytes), busiest->priority,
                       to_string(counters_.at({port, planned}).bytes), planned),
           fmt::format("make RoCE on {} carry DSCP {}, and map that to priority {}", port.node,
                       dscp, planned));
  }

  void check_pauses(const QueueAt& queue, const PriorityCounters& counted) {
    const QueueAt far = counters_.facing(queue);
    const PriorityCounters answer = counters_.at(far);
    if (counted.headroom_drops == 0 || storms_.contains(queue) || answer.watchdog_trips > 0 ||
        counters_.link(queue.port)->lost > 0) {
      return;
    }
    const std::string evidence = fmt::format(
        "{} sent {} pause frames for priority {}, and then had no room for {} packets",
        to_string(queue.port), counted.pause_frames, queue.priority, counted.headroom_drops);
    explained_.emplace(queue.port.node, queue.priority);
    if (counted.pause_frames > 0 && (answer.paused == Seconds{} || answer.bytes == Bytes{})) {
      report(far.port.node,
             fmt::format("{} does not stop its RoCE when priority {} is paused", far.port.node,
                         queue.priority),
             evidence + fmt::format("; {} never stopped sending", to_string(far.port)),
             fmt::format("on {}, put RoCE in priority {} and enable PFC for it", far.port.node,
                         queue.priority),
             {counters_.cable_of(queue.port)});
    } else {
      report(queue.port.node,
             fmt::format("{} has too little headroom for its cable", to_string(queue.port)),
             evidence + ", which were under way before the far end stopped",
             "raise the headroom to a round trip of the cable at its rate, and a few frames more",
             {counters_.cable_of(queue.port)});
    }
  }

  void check_drops(const QueueAt& queue, const PriorityCounters& counted) {
    const std::string& node = queue.port.node;
    if (counted.drops == 0 || counted.watchdog_trips > 0 ||
        storms_.contains(counters_.facing(queue)) ||
        counters_.pause_frames_of(node, queue.priority) > 0 ||
        explained_.contains({node, queue.priority})) {
      return;
    }
    const Traffic& traffic = traffic_.at(queue.port);
    const QosProfile& profile = qos_.of(node);
    const auto wants_pfc = [&](const std::string& host) { return qos_.of(host).pfc.has_value(); };
    if (!profile.pfc && std::ranges::none_of(traffic.senders, wants_pfc)) {
      return;  // It was meant to be lossy.
    }
    const int dscp = *traffic.dscps.begin();
    std::vector<std::string> lossless;
    for (const int priority : profile.pfc ? profile.pfc->priorities : std::vector<int>{}) {
      lossless.push_back(std::to_string(priority));
    }
    report(node,
           fmt::format("RoCE with DSCP {} lands in priority {} of {}, which is lossy", dscp,
                       queue.priority, node),
           fmt::format("{} dropped {} packets of priority {}, for which {} sent no pause frame; "
                       "its plan has PFC on {}",
                       to_string(queue.port), counted.drops, queue.priority, node,
                       lossless.empty() ? "no priority" : "priority " + join(lossless, " and ")),
           lossless.empty() || contains(lossless, std::to_string(queue.priority))
               ? fmt::format("enable PFC for priority {} on {}", queue.priority, node)
               : fmt::format("map DSCP {} to priority {} on {}, or have the NICs send a DSCP that "
                             "it maps there",
                             dscp, lossless.front(), node));
  }

  void check_marking(const QueueAt& queue, const PriorityCounters& counted) {
    const auto& ecn = qos_.of(queue.port.node).ecn;
    if (!ecn || counted.ecn_marks > 0 || is_host(counters_.plan, queue.port.node) ||
        !traffic_.at(queue.port).ecn_capable_roce ||
        !(ecn->priorities.empty() || std::ranges::count(ecn->priorities, queue.priority) > 0)) {
      return;
    }
    // What an earlier switch has marked is not marked again.
    const bool marked_elsewhere = std::ranges::any_of(counters_.queues, [&](const auto& entry) {
      return entry.second.ecn_marks * 4096 > counted.bytes.count / 2;
    });
    const auto readings = std::ranges::count_if(counters_.depths(queue),
                                                [&](Bytes depth) { return depth > ecn->kmax; });
    if (readings >= 3 && !marked_elsewhere && counted.bytes > ecn->kmax + ecn->kmax) {
      report(
          queue.port.node,
          fmt::format("{} does not mark congested RoCE, though its plan says so", queue.port.node),
          fmt::format("priority {} of {} was deeper than {} at {} readings, and marked nothing",
                      queue.priority, to_string(queue.port), to_string(ecn->kmax), readings),
          fmt::format("enable ECN for priority {} on {}", queue.priority, queue.port.node));
    }
  }

  /// For a switch's port to a host: marks should bring CNPs back.
  void check_notification(const QueueAt& queue, const PriorityCounters& counted) {
    const Port& nic = counters_.peer(queue.port);
    const QosProfile& profile = qos_.of(nic.node);
    const int priority = profile.priority_of(profile.cnp_dscp);
    if (is_host(counters_.plan, nic.node) && profile.dcqcn && counted.ecn_marks >= enough &&
        traffic_.at(queue.port).ecn_capable_roce && counters_.link(queue.port)->lost == 0 &&
        counters_.link(nic) != nullptr && counters_.link(nic)->lost == 0 &&
        counters_.at({nic, priority}).bytes == Bytes{}) {
      report(nic.node,
             fmt::format("{} does not answer marks with CNPs, though its plan says so", nic.node),
             fmt::format("{} marked {} packets for it, and {} sent nothing in priority {}",
                         to_string(queue.port), counted.ecn_marks, to_string(nic), priority),
             fmt::format("enable DCQCN on {}, with CNPs on DSCP {}", nic.node, profile.cnp_dscp));
    }
  }

  const QosCounters& counters_;
  const FabricQos& qos_;
  const std::set<QueueAt>& storms_;
  std::map<Port, Traffic> traffic_;
  std::set<std::string> blamed_;
  std::set<std::pair<std::string, int>> explained_;  ///< Drops, by switch and priority.
  bool nic_misclassifies_ = false;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_mismatches(const QosCounters& counters, const std::set<QueueAt>& storms) {
  return Examination(counters, storms).run();
}

}  // namespace railyard
