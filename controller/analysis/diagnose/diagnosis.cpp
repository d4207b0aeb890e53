#include "controller/analysis/diagnose/diagnosis.hpp"

#include <algorithm>

#include "controller/analysis/diagnose/context.hpp"
#include "controller/analysis/diagnose/qos_findings.hpp"

namespace railyard {

Diagnosis diagnose(const Evidence& evidence) {
  DiagnosisContext context(evidence);
  for (const auto examine : {examine_cables, examine_frames, examine_routing, examine_hashing,
                             examine_rates, examine_jobs, examine_paths, add_notes}) {
    examine(context);
  }
  examine_qos(evidence, context.diagnosis);
  std::ranges::stable_sort(context.diagnosis.findings, {}, &Finding::kind);
  return std::move(context.diagnosis);
}

}  // namespace railyard
