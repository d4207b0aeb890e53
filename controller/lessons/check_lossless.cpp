// The check of lab 6. The student's QoS profile must mark packets with ECN early enough that PFC
// hardly acts, and must drop nothing.
#include <fmt/core.h>

#include "controller/lessons/checks.hpp"
#include "controller/model/result/queues.hpp"

namespace railyard {

void check_lossless(GradedLab& lab) {
  // ECN marking is random, and changes the two workloads' rates by tens of percent. The count of
  // pause frames differs at least tenfold between a profile that works and one that does not, so
  // the check judges by that count.
  constexpr std::uint64_t most_pauses = 300;
  const auto paused = queue_totals(lab.status().links).pause_frames;
  lab.step("PFC has been at work", paused > 0, fmt::format("{} pause frames so far", paused),
           "follow the steps: an incast into h5 fills its port");
  const auto& faults = lab.status().faults;
  const auto is_profile = [](const Fault& fault) {
    return fault.kind == FaultKind::qos && fault.node == "leaf-a2" && fault.profile->pfc &&
           fault.profile->pfc->xoff == 64_KiB && fault.profile->buffer == 256_KiB;
  };
  lab.step("your profile is on leaf-a2", faults.size() == 1 && is_profile(faults.front()),
           lab.faults_text(),
           "leave the buffer and PFC of mine.toml as they were; `railyard heal`, then `railyard "
           "inject qos node=leaf-a2 profile=mine.toml`");
  if (!lab.passed()) {
    return;
  }
  const auto tenants =
      lab.measure_together({{"collective=incast", "hosts=h5,h1,h2,h3", "size=16MiB"},
                            {"collective=broadcast", "hosts=h4,h6", "size=6MiB", "name=victim"}});
  const PriorityCounters queues = queue_totals(tenants.front().links);
  lab.step("nothing is dropped", queues.drops == 0, fmt::format("{} drops", queues.drops),
           "PFC must still catch the first burst: put its settings back");
  lab.step("the switch marks", queues.ecn_marks > 0, fmt::format("{} marks", queues.ecn_marks),
           "which priority does RoCE use, and how deep can its queue grow before PFC stops it?");
  lab.step("PFC hardly acts", queues.pause_frames <= most_pauses,
           fmt::format("{} pause frames, of {} allowed", queues.pause_frames, most_pauses),
           "the queue reaches xoff before the senders slow down: mark sooner, or more often");
  const auto rate = [](const WorkloadResult& tenant) {
    return tenant.figures
               ? fmt::format("{:.0f}% of the wire limit", *tenant.figures->efficiency * 100)
               : "failed";
  };
  lab.step("both jobs finish", tenants.front().figures && tenants.back().figures,
           fmt::format("the victim {}, the incast {}", rate(tenants.back()), rate(tenants.front())),
           "change nothing but the [ecn] section");
}

}  // namespace railyard
