// A case is one run of an experiment's workloads (the traffic that is timed) under one set of
// faults. It consists of stages, each a group of workloads that run at the same time. This file
// runs a case in a lab (an emulated network): it switches each fault on and off when it is due,
// runs the stages in order, and records paths, counters and queues.
#pragma once

#include "controller/lab/agent/faults/injector.hpp"
#include "controller/lab/agent/ranks/stage_runner.hpp"
#include "controller/lab/agent/survey/surveyor.hpp"

namespace railyard {

/// The parts of the lab that running a case needs.
struct CaseTools {
  const LabParts& lab;
  PatchPanel& panel;
  Injector& injector;
  Surveyor& surveyor;
  std::function<Health()> probe_health;  ///< Checks the BGP sessions, and pings between hosts.
  StageControl control;                  ///< `observe_case` sets its `on_moment` and `gate_line`.
};

/// Runs the case. Faults that were already in force stay in force throughout. The case's own faults
/// may still be in force afterwards, and the caller must undo them.
CaseObservation observe_case(const CaseRequest& request, const CaseTools& tools,
                             const Progress& progress);

}  // namespace railyard
