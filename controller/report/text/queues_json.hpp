// The parts of result.json that are about ports and their queues.
#pragma once

#include "controller/report/text/json.hpp"

namespace railyard {

Json links_json(const std::vector<LinkCounters>& links, double dilation);
/// The depth of each queue over the time of a workload. Null on ports that do not model queues, as
/// is the next.
Json queue_depths_json(const WorkloadResult& workload, const Environment& environment);
Json second_half_json(const WorkloadResult& workload, const Environment& environment);

}  // namespace railyard
