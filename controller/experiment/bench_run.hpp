// One measurement in a lab that stays up, under whatever faults it has. There is no baseline case,
// so a slowdown is against the last run of the same workload while the lab had no fault.
#pragma once

#include "controller/lab/protocol/client.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

/// Each tenant is a workload's KEY=VALUE words, and all run at the same time. The result has one
/// case, with a workload for each.
Result run_bench(AgentLink& agent, const LabStatus& status,
                 const std::vector<std::vector<std::string>>& tenants, bool diagnose = false);

/// Adds the lab's faults, and each workload's slowdown, to a result of run_bench(). If the lab
/// hides a fault, it takes out what would give that fault away.
void complete_bench_result(Result& result, const LabStatus& status,
                           const std::vector<std::vector<std::string>>& tenants, bool hidden);

}  // namespace railyard
