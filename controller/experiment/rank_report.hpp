// Reads what railyard-trafficgen said of a job.
#pragma once

#include "controller/model/result/result.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// Throws if a rank refused its arguments or the machine.
void throw_unless_the_fabric_is_to_blame(const std::string& job,
                                         const std::vector<Finished>& processes);

/// The first process's output holds the report. Figures get no efficiency or slowdown yet.
/// Throws as the above does.
WorkloadResult read_job(const Workload& workload, const std::vector<Finished>& processes,
                        double dilation);

}  // namespace railyard
