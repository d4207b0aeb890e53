// Finds what is wrong with RoCE's way through one port: its priority, marking, scheduling and
// headroom.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "controller/analysis/qos/checks.hpp"

namespace railyard::qos {
namespace {

/// Headroom is checked for this rate and cable if neither the file nor the user gives them. They
/// are chosen low, so that headroom which fails on them would fail on most real ports; not
/// measured.
constexpr BitRate assumed_rate = 100_Gbps;
constexpr double assumed_cable_metres = 5;
/// A signal travels through fibre at about two thirds of the speed of light, or 2e8 m/s.
constexpr double seconds_per_metre = 5e-9;
/// The time that a sender takes to obey a pause. It is chosen low, so that the needed headroom is a
/// lower bound; not measured, and real silicon needs more.
constexpr double reaction_seconds = 0.5e-6;
/// RoCE's largest payload is 4096 bytes. Its headers are rounded up to make this frame.
constexpr int largest_roce_frame = 4200;

bool is_nic(const Passage& passage) { return passage.device->role == Role::nic; }

std::string lossless_dscps(const Passage& passage) {
  std::set<int> dscps;
  for (int dscp = 0; dscp < dscp_count; ++dscp) {
    if (land(passage.port(), dscp, top_bits(dscp)).lossless) {
      dscps.insert(dscp);
    }
  }
  return describe_numbers(dscps);
}

std::string origin(const Traffic& traffic) {
  if (traffic.dscp.assumed) {
    return "assumed";
  }
  return "from " + (traffic.senders.empty() ? traffic.dscp_source : join(traffic.senders, ", "));
}

void check_loss(const Passage& passage, const std::vector<Passage>& all, Remarks& remarks) {
  if (passage.roce.lossless) {
    return;
  }
  const PortQos& port = passage.port();
  const int dscp = passage.traffic.dscp.value;
  const bool anyone_pauses = std::ranges::any_of(all, [](const Passage& other) {
    return !other.port().pfc.value.empty() || !other.port().pfc_obstacle.empty();
  });
  const bool by_design = !anyone_pauses && (is_nic(passage) || passage.queue().ecn.value);
  std::string pfc = port.pfc_obstacle.empty() ? "PFC is off" : port.pfc_obstacle;
  std::string remedy = fmt::format("turn on PFC for priority {}", passage.roce.priority);
  if (!port.pfc.value.empty()) {
    pfc = fmt::format("PFC covers only priority {} (DSCP {})", describe_numbers(port.pfc.value),
                      lossless_dscps(passage));
    remedy = fmt::format("map DSCP {} to priority {}, or make the NICs send a lossless DSCP", dscp,
                         *port.pfc.value.begin());
  }
  if (by_design) {
    remedy = "none, if RoCE is meant to run lossy, on ECN alone; otherwise " + remedy;
  } else if (passage.traffic.dscp.assumed) {
    remedy += "; if the NICs send another DSCP, give their file or --dscp";
  }
  std::vector<std::string> nodes{passage.device->name};
  std::ranges::remove_copy(passage.traffic.senders, std::back_inserter(nodes),
                           passage.device->name);
  remarks.add(
      by_design ? Weight::note : Weight::finding, "lossy_queue", nodes,
      {fmt::format("RoCE with DSCP {} lands in lossy queue {} on {}", dscp,
                   passage.roce.queue.value, passage.device->name),
       fmt::format("DSCP {} ({}) gets class {} by {}, and {}", dscp, origin(passage.traffic),
                   passage.roce.traffic_class.value, passage.roce.reason, pfc),
       remedy},
      passage.group->ports);
}

bool goes_by_pcp(const Passage& passage) {
  return passage.roce.needs_tag || (passage.port().trust.value == Trust::pcp &&
                                    passage.port().may_be_tagged && passage.port().rules.empty());
}

void check_trust(const Passage& passage, const std::vector<Passage>& all, Remarks& remarks) {
  if (!goes_by_pcp(passage)) {
    return;
  }
  // Trusting PCP on every device can be a design. But it is also what a NIC does until it is
  // configured, so it is a finding if only NICs were given.
  const bool mixed = std::ranges::any_of(all, [&](const Passage& other) {
    return other.device != passage.device && other.device->classifies && !goes_by_pcp(other);
  });
  const bool wrong = mixed || std::ranges::all_of(all, is_nic);
  remarks.add(
      wrong ? Weight::finding : Weight::note, "trust", passage,
      {fmt::format("{} trusts PCP, not DSCP{}", passage.device->name,
                   mixed ? ", unlike other devices" : ""),
       fmt::format("RoCE gets class {} only in a VLAN tag with PCP {}; untagged, it gets class {}",
                   passage.roce.traffic_class.value, passage.traffic.pcp,
                   land(passage.port(), passage.traffic.dscp.value, untagged).traffic_class.value),
       passage.device->format == "mlnx_qos"
           ? "run mlnx_qos -i INTERFACE --trust dscp, unless every hop is tagged"
           : "classify by DSCP, unless every hop is tagged"});
}

void check_marking(const Passage& passage, Remarks& remarks) {
  const std::string& name = passage.device->name;
  const int queue = passage.roce.queue.value;
  const auto& ecn = passage.queue().ecn.value;
  const Thresholds& pfc = passage.thresholds();
  if (passage.queue().drops_early) {
    remarks.add(Weight::finding, "wred_drops", passage,
                {fmt::format("WRED drops RoCE on {} instead of marking it", name),
                 fmt::format("queue {} has a WRED profile without ECN", queue),
                 "turn on ECN in that profile"});
  } else if (!ecn && passage.roce.lossless) {
    remarks.add(Weight::note, "no_ecn", passage,
                {fmt::format("{} does not mark RoCE, so only pauses slow the senders", name),
                 fmt::format("queue {} has no ECN thresholds", queue),
                 "turn on ECN for that queue, or pauses will spread to other flows"});
  }
  if (ecn && passage.roce.lossless && pfc.xoff && ecn->kmin >= *pfc.xoff) {
    remarks.add(
        Weight::finding, "ecn_above_xoff", passage,
        {fmt::format("ECN begins above XOFF on {}, so a port pauses before it marks", name),
         fmt::format("queue {} marks from {}, and priority {} pauses at {}{}", queue, ecn->kmin,
                     passage.roce.priority, *pfc.xoff, pfc.dynamic ? " or less" : ""),
         "lower the ECN minimum below XOFF, or raise XOFF"});
  }
}

void check_buffer(const Passage& passage, Remarks& remarks) {
  const auto& buffer = passage.device->buffer;
  const auto check = [&](std::string_view what, std::optional<Bytes> threshold) {
    if (buffer && threshold && *threshold >= *buffer) {
      remarks.add(Weight::finding, "buffer", passage,
                  {fmt::format("the buffer of {} is full before {}", passage.device->name, what),
                   fmt::format("the threshold is {}, and the whole buffer {}", *threshold, *buffer),
                   "lower the threshold"});
    }
  };
  if (passage.roce.lossless) {
    check("PFC pauses", passage.thresholds().xoff);
  }
  if (const auto& ecn = passage.queue().ecn.value) {
    check("ECN marks", ecn->kmin);
  }
}

void check_scheduling(const Passage& passage, const std::vector<Passage>& all, Remarks& remarks) {
  const std::string& name = passage.device->name;
  const int data_queue = passage.roce.queue.value;
  const int queue = passage.cnp.queue.value;
  const Share& data = passage.queue().share.value;
  const Share& cnp = passage.cnp_queue().share.value;
  std::string cause;
  if (queue == data_queue) {
    cause = "which is RoCE's own";
  } else if (data.strict && (!cnp.strict || queue < data_queue)) {
    cause = fmt::format("which waits for RoCE's strict queue {}", data_queue);
  } else if (queue == land(passage.port(), 0, 0).queue.value) {
    cause = "with all unmarked traffic";
  } else if (!cnp.strict && cnp.weight == 0) {
    cause = "which has no share of the bandwidth";
  }
  if (!cause.empty()) {
    // Where no switch marks, there are no CNPs, so a switch only gets a note.
    const bool marked = std::ranges::any_of(all, [](const Passage& other) {
      return std::ranges::any_of(other.port().queues,
                                 [](const Queue& each) { return each.ecn.value.has_value(); });
    });
    const bool sent =
        passage.queue().ecn.value || is_nic(passage) ||
        (passage.device->role != Role::profile && passage.port().is_tuned() && marked);
    remarks.add(
        sent ? Weight::finding : Weight::note, "cnp_behind_data", passage,
        {fmt::format("CNPs queue behind data on {}", name),
         fmt::format("CNPs (DSCP {}{}) land in queue {}, {}", passage.traffic.cnp_dscp.value,
                     passage.traffic.cnp_dscp.assumed ? ", assumed" : "", queue, cause),
         "give CNPs a strict queue of their own, above RoCE's"});
  }
  if (!data.strict && data.weight == 0) {
    remarks.add(Weight::finding, "no_bandwidth", passage,
                {fmt::format("other traffic can starve RoCE on {}", name),
                 fmt::format("queue {} has a weight of 0", data_queue),
                 "give that queue a share of the bandwidth"});
  }
}

void check_headroom(const Passage& passage, int traffic_class, const Given& given,
                    Remarks& remarks) {
  const PortQos& port = passage.port();
  const TrafficClass& lossless = port.classes.at(traffic_class);
  const std::string summary = fmt::format("{} has too little headroom for priority {}",
                                          passage.device->name, lossless.priority);
  if (!lossless.thresholds.headroom) {
    if (given.cable_metres && port.cable_metres && *given.cable_metres > *port.cable_metres) {
      remarks.add(Weight::finding, "headroom", passage,
                  {summary,
                   fmt::format("headroom is sized for {:g} m of cable, and the cable is {:g} m",
                               *port.cable_metres, *given.cable_metres),
                   "set the cable length to the real one"});
    }
    return;
  }
  const auto rate = given.rate ? given.rate : port.rate;
  const auto cable = given.cable_metres ? given.cable_metres : port.cable_metres;
  const Bytes needed =
      needed_headroom(rate.value_or(assumed_rate), cable.value_or(assumed_cable_metres), port.mtu);
  const std::string evidence = fmt::format(
      "headroom is {}, and {}{} over {:g} m{} needs at least {}", *lossless.thresholds.headroom,
      rate.value_or(assumed_rate), rate ? "" : " (assumed)", cable.value_or(assumed_cable_metres),
      cable ? "" : " (assumed)", needed);
  if (*lossless.thresholds.headroom < needed) {
    remarks.add(Weight::finding, "headroom", passage,
                {summary, evidence, "raise the headroom, or packets are dropped despite PFC"});
  } else if (!rate || !cable) {
    remarks.add(Weight::note, "unchecked", passage,
                {fmt::format("the headroom of {} is checked on assumptions", passage.device->name),
                 evidence, "give --rate and --cable"});
  }
}

}  // namespace

Bytes needed_headroom(BitRate rate, double cable_metres, std::optional<int> mtu) {
  // One frame delays the pause, and the sender finishes another after it has arrived.
  const double frames = 2.0 * std::min(mtu.value_or(largest_roce_frame), largest_roce_frame);
  const double seconds = 2 * cable_metres * seconds_per_metre + reaction_seconds;
  return {static_cast<std::uint64_t>(std::llround(frames + seconds * rate.bits_per_second / 8))};
}

void check_passage(const Passage& passage, const std::vector<Passage>& all, const Given& given,
                   Remarks& remarks) {
  if (passage.device->classifies) {
    check_loss(passage, all, remarks);
    check_trust(passage, all, remarks);
    check_scheduling(passage, all, remarks);
    if (!is_nic(passage)) {
      check_marking(passage, remarks);
      check_buffer(passage, remarks);
    }
  }
  if (passage.device->classifies && passage.roce.lossless) {
    check_headroom(passage, passage.roce.traffic_class.value, given, remarks);
    return;
  }
  for (int number = 0; number < class_count; ++number) {
    if (passage.port().pfc.value.contains(passage.port().classes.at(number).priority)) {
      check_headroom(passage, number, given, remarks);
    }
  }
}

}  // namespace railyard::qos
