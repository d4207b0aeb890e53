// One measurement in a lab that stays up, under whatever faults it has.
#pragma once

#include "controller/lab/protocol/client.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

/// Each tenant is a workload's KEY=VALUE words, and all run at the same time. The result has one
/// case, with a workload for each.
Result run_bench(AgentLink& agent, const LabStatus& status,
                 const std::vector<std::vector<std::string>>& tenants, bool diagnose = false);

}  // namespace railyard
