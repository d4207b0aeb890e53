#include "controller/analysis/diagnose/diagnosis.hpp"

#include <algorithm>

#include "controller/analysis/diagnose/inquiry.hpp"
#include "controller/analysis/diagnose/qos_findings.hpp"

namespace railyard {

Diagnosis diagnose(const Evidence& evidence) {
  Inquiry inquiry(evidence);
  for (const auto examine : {examine_cables, examine_frames, examine_routing, examine_hashing,
                             examine_rates, examine_jobs, examine_paths, add_notes}) {
    examine(inquiry);
  }
  examine_qos(evidence, inquiry.diagnosis);
  std::ranges::stable_sort(inquiry.diagnosis.findings, {}, [](const Finding& finding) {
    return std::ranges::find(finding_kinds(), finding.kind);
  });
  return std::move(inquiry.diagnosis);
}

}  // namespace railyard
