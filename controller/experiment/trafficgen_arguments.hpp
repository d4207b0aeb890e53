// A workload as railyard-trafficgen's command line.
#pragma once

#include "controller/experiment/timeouts.hpp"
#include "controller/lab/protocol/messages.hpp"
#include "controller/model/scenario/placement.hpp"
#include "trafficgen/schedule/transfer.hpp"

namespace railyard {

/// What all ranks share, in a lab and on hardware. A script is passed apart, in a file.
std::vector<std::string> workload_arguments(const Workload& workload);

/// The content of that file, with compute times dilated.
std::string program_text(const Script& script, double dilation);

Job lab_job(const LabInfo& lab, const Workload& workload, const Timeouts& timeouts);

/// The plan's first method, from the first rank to the second, over their first plane.
Job transfer_job(const LabInfo& lab, const traffic::TransferPlan& plan, int iterations,
                 std::vector<Rank> ranks, const Timeouts& timeouts);

}  // namespace railyard
