// A workload as railyard-trafficgen's command line.
#pragma once

#include "controller/experiment/limits.hpp"
#include "controller/experiment/placement.hpp"
#include "controller/protocol/messages.hpp"

namespace railyard {

/// What all ranks share, in a lab and on hardware.
std::vector<std::string> workload_arguments(const Workload& workload, std::uint64_t seed);

Job lab_job(const LabInfo& lab, const Workload& workload, const Timeouts& timeouts,
            std::uint64_t seed);

}  // namespace railyard
