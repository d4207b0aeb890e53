// Picks from a stage what a diagnosis may see.
#pragma once

#include <span>

#include "controller/analysis/diagnose/evidence.hpp"
#include "controller/lab/protocol/messages.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

StageEvidence stage_evidence(const Fabric& fabric, std::span<const WorkloadResult> workloads,
                             const StageObservation& stage);

}  // namespace railyard
