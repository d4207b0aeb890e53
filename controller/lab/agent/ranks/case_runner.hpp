// Runs one case's stages under its faults, and records what can be seen of them.
#pragma once

#include "controller/lab/agent/faults/injector.hpp"
#include "controller/lab/agent/ranks/stage_runner.hpp"
#include "controller/lab/agent/survey/surveyor.hpp"

namespace railyard {

struct CaseTools {
  const LabParts& lab;
  PatchPanel& panel;
  Injector& injector;
  Surveyor& surveyor;
  std::function<Health()> probe_health;
  StageControl control;  ///< Without its functions.
};

/// The faults in force at the call stay so. The caller heals the others afterwards.
CaseObservation observe_case(const CaseRequest& request, const CaseTools& tools,
                             const Progress& progress);

}  // namespace railyard
