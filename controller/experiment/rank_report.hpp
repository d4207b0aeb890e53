// Reads what railyard-trafficgen said of a job.
#pragma once

#include "controller/report/result.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// The first process's output holds the report. Figures get no efficiency or slowdown yet.
/// Throws if a rank refused its arguments or the machine: that is not the fabric's fault.
WorkloadResult read_job(const Workload& workload, const std::vector<Finished>& processes,
                        double dilation);

}  // namespace railyard
