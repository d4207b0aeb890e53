#include "controller/analysis/diagnose/qos_findings.hpp"

#include <algorithm>

#include "controller/analysis/diagnose/qos_counters.hpp"

namespace railyard {
namespace {

/// A cause that lasts shows in every stage, and is told once.
void add_new(std::vector<Finding>& list, Finding finding) {
  if (std::ranges::none_of(list, [&](const Finding& known) {
        return known.kind == finding.kind && known.nodes == finding.nodes &&
               (known.links == finding.links || finding.kind == FindingKind::qos);
      })) {
    list.push_back(std::move(finding));
  }
}

}  // namespace

void examine_qos(const Evidence& evidence, Diagnosis& diagnosis) {
  if (!evidence.plan.qos) {
    return;
  }
  std::vector<const StageEvidence*> stages;
  stages.reserve(evidence.stages.size());
  for (const StageEvidence& stage : evidence.stages) {
    stages.push_back(&stage);
  }
  // Probes are lossy and fill cables on purpose, so their counters can show only a storm.
  const StageEvidence probing{.links = evidence.survey.links};
  stages.push_back(&probing);
  for (const StageEvidence* stage : stages) {
    const QosCounters counters(evidence.plan, *stage);
    const std::set<QueueAt> storms = find_storms(counters);
    for (const QueueAt& storm : storms) {
      add_new(diagnosis.findings, describe_storm(counters, storm));
    }
    if (stage == &probing) {
      break;
    }
    for (Finding& finding : find_mismatches(counters, storms)) {
      add_new(diagnosis.findings, std::move(finding));
    }
    for (Finding& note : storms.empty() ? describe_congestion(counters) : std::vector<Finding>{}) {
      add_new(diagnosis.notes, std::move(note));
    }
  }
}

}  // namespace railyard
