// `railyard bench` makes one measurement in a lab (an emulated network) that is already up, under
// whatever faults the lab has. Unlike `railyard run`, it cannot first measure the lab without
// faults. To report a slowdown, it therefore compares with a remembered time: that of the latest
// run of the same workload, alone, while this lab had no fault.
#pragma once

#include "controller/lab/protocol/client.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

struct BenchOptions {
  bool diagnose = false;
  /// If the lab shows no fault, the run is kept as the one that later slowdowns are measured
  /// against.
  bool remember = false;
};

/// Runs the workloads at the same time, through the `agent` that manages the lab. Each item of
/// `tenants` is one workload, as KEY=VALUE words. The result has a single CaseResult, which holds
/// the workloads in that order.
Result run_bench(AgentLink& agent, const LabStatus& status,
                 const std::vector<std::vector<std::string>>& tenants, BenchOptions options = {});

/// Adds the lab's faults and each workload's slowdown to a result of run_bench(). `hidden` says
/// that the lab hides a fault for a student to find. The predicted times, and the ports to which
/// the cables really lead, are then removed, because they would give the fault away.
void complete_bench_result(Result& result, const LabStatus& status,
                           const std::vector<std::vector<std::string>>& tenants, bool hidden);

}  // namespace railyard
