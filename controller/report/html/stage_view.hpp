// Workloads that ran at the same time, with what their figures are drawn from.
#pragma once

#include "controller/model/result/result.hpp"
#include "controller/report/html/fabric_drawing.hpp"

namespace railyard::html {

/// One direction of a cable.
struct Load {
  const LinkCounters* counters = nullptr;
  BitRate rate;  ///< Under the lasting faults.
  /// Of what that rate allows while the stage ran, or else of the busiest link's bytes.
  double share = 0;
};

struct StageView {
  std::vector<const WorkloadResult*> workloads;
  std::string title;
  bool timed = false;         ///< False if a workload failed, and so has no time.
  std::vector<Cable> cables;  ///< As they were plugged in.
  std::set<Port> down;
  std::map<std::pair<Port, Port>, Load> loads;
  std::vector<Mark> marks;
};

/// The stage with the worst workload comes first.
std::vector<StageView> stage_views(const Result& result, const CaseResult& outcome);
/// The rank that owns the port, if it takes part.
std::optional<int> rank_at(const WorkloadResult& workload, const HostPort& host);

// Each is empty if the stage has nothing of the kind to show.
Markup fabric_figure(const Fabric& fabric, const StageView& stage);
Markup pair_figures(const Result& result, const StageView& stage, const WorkloadResult& workload);
Markup timeline_figure(const WorkloadResult& workload, double dilation);
Markup queue_figure(const Result& result, const StageView& stage);

}  // namespace railyard::html
