#include "controller/model/qos/profile.hpp"

#include <algorithm>

#include "common/lists.hpp"

namespace railyard::qos {
namespace {

/// A lab needs a buffer and an XOFF even where a vendor's file leaves them to the switch. Both are
/// chosen to be generous; they are not measured, and are no vendor's values.
constexpr Bytes assumed_buffer = 64_MiB;
constexpr Bytes least_assumed_xoff = 256_KiB;

/// Returns the priority that a packet gets in a profile, which has one queue for each priority. A
/// lossless class keeps its PFC priority. A lossy class takes a priority that PFC does not use: the
/// number of its queue if possible, then that of its class, and otherwise the lowest.
int model_priority(const PortQos& port, const Landing& landing) {
  if (landing.lossless) {
    return landing.priority;
  }
  const auto is_free = [&](int priority) {
    return priority < priority_count && !port.pfc.value.contains(priority);
  };
  int lowest = 0;
  while (lowest < priority_count - 1 && !is_free(lowest)) {
    ++lowest;
  }
  for (const int wanted : {landing.queue.value, landing.traffic_class.value}) {
    if (is_free(wanted)) {
      return wanted;
    }
  }
  return lowest;
}

/// A lab's frames have no VLAN tag, so the top bits of the DSCP stand in for the PCP.
Landing land_in_lab(const PortQos& port, int dscp) { return land(port, dscp, top_bits(dscp)); }

Pfc pfc_of(const PortQos& port, const Landing& roce, const std::optional<Ecn>& ecn) {
  const auto first_lossless = std::ranges::find_if(port.classes, [&](const TrafficClass& each) {
    return port.pfc.value.contains(each.priority);
  });
  const Thresholds& stated = roce.lossless || first_lossless == port.classes.end()
                                 ? port.classes.at(roce.traffic_class.value).thresholds
                                 : first_lossless->thresholds;
  // An assumed threshold must not be what keeps ECN from acting.
  const Bytes assumed = std::max(least_assumed_xoff, ecn ? ecn->kmin + ecn->kmin : Bytes{});
  Pfc pfc{.priorities = {port.pfc.value.begin(), port.pfc.value.end()},
          .xoff = std::max(1_KiB, stated.xoff.value_or(assumed)),
          .headroom = stated.headroom,
          .watchdog = port.watchdog.value,
          .watchdog_restore = port.watchdog.value ? port.watchdog_restore : std::nullopt};
  if (stated.dynamic) {
    pfc.xoff = std::min(pfc.xoff, assumed);
  }
  pfc.xon = std::min(pfc.xoff, stated.xon.value_or(Bytes{pfc.xoff.count * 3 / 4}));
  return pfc;
}

/// A profile has only one set of ECN thresholds. It takes those of RoCE's queue, or else those of
/// the first queue that marks.
std::optional<Ecn> ecn_of(const std::map<int, const Queue*>& queues, int roce_priority) {
  std::optional<Ecn> ecn;
  std::vector<int> marking;
  for (const auto& [priority, queue] : queues) {
    if (const auto& wred = queue->ecn.value) {
      marking.push_back(priority);
      if (!ecn || priority == roce_priority) {
        ecn = Ecn{.kmin = wred->kmin, .kmax = wred->kmax, .pmax = wred->pmax};
      }
    }
  }
  if (ecn) {
    ecn->priorities = marking;
  }
  return ecn;
}

}  // namespace

Device device_of(const QosProfile& profile) {
  PortQos port;
  port.trust.state(Trust::dscp);
  port.by_dscp.fill({0, false});
  for (const auto& [dscp, priority] : profile.priorities) {
    port.by_dscp.at(dscp).state(priority);
  }
  port.pfc.state({});
  port.watchdog.state({});
  port.roce_dscp = profile.roce_dscp;
  port.cnp_dscp = profile.cnp_dscp;
  for (int priority = 0; priority < priority_count; ++priority) {
    const auto among = [&](const std::vector<int>& list) {
      return std::ranges::count(list, priority) > 0;
    };
    port.classes.at(priority).queue.state(priority);
    Queue& queue = port.queues.at(priority);
    queue.share.state({among(profile.strict), value_or(profile.weights, priority, 1)});
    queue.ecn.state({});
    if (const auto& ecn = profile.ecn; ecn && (ecn->priorities.empty() || among(ecn->priorities))) {
      queue.ecn.state(Wred{ecn->kmin, ecn->kmax, ecn->pmax});
    }
    if (const auto& pfc = profile.pfc; pfc && among(pfc->priorities)) {
      port.pfc.value.insert(priority);
      port.classes.at(priority).thresholds = {pfc->xoff, pfc->xon, pfc->headroom};
      port.watchdog.state(pfc->watchdog);
      port.watchdog_restore = pfc->watchdog_restore;
    }
    if (!profile.dcqcn) {
      port.without_dcqcn.insert(priority);
    }
  }
  return {.name = profile.name,
          .role = Role::profile,
          .groups = {{{"all ports"}, port}},
          .buffer = profile.buffer};
}

QosProfile profile_of(const Device& device) {
  const PortQos& port = device.roce_groups().at(0)->qos;
  QosProfile profile{.name = device.name, .buffer = device.buffer.value_or(assumed_buffer)};
  profile.roce_dscp = port.roce_dscp.value_or(profile.roce_dscp);
  profile.cnp_dscp = port.cnp_dscp.value_or(profile.cnp_dscp);

  std::map<int, const Queue*> queues;
  for (int dscp = 0; dscp < dscp_count; ++dscp) {
    const Landing landing = land_in_lab(port, dscp);
    const int priority = model_priority(port, landing);
    if (priority != 0) {
      profile.priorities[dscp] = priority;
    }
    if (!queues.contains(priority) || dscp == profile.roce_dscp) {
      queues[priority] = &port.queues.at(landing.queue.value);
    }
  }
  for (const auto& [priority, queue] : queues) {
    if (const Share& share = queue->share.value; share.strict) {
      profile.strict.push_back(priority);
    } else if (share.weight) {
      profile.weights[priority] = std::max(1, *share.weight);
    }
  }

  const Landing roce = land_in_lab(port, profile.roce_dscp);
  profile.ecn = ecn_of(queues, model_priority(port, roce));
  if (!port.pfc.value.empty()) {
    profile.pfc = pfc_of(port, roce, profile.ecn);
  }
  // NICs run DCQCN unless they are told not to, and a switch's file cannot tell them.
  if (!port.without_dcqcn.contains(roce.priority)) {
    profile.dcqcn.emplace();
  }
  return profile;
}

}  // namespace railyard::qos
