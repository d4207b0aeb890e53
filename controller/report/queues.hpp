// The parts of a report that are about ports and their queues.
#pragma once

#include "controller/report/json.hpp"

namespace railyard {

Json links_json(const std::vector<LinkCounters>& links, double dilation);
/// The depth of each queue over the time of a workload. Null on ports that do not model queues.
Json queue_depths_json(const WorkloadResult& workload, const Environment& environment);
/// Lines for the terminal about a case's drops, marks and pauses.
std::vector<std::string> describe_queues(const CaseResult& outcome, const Environment& environment);

}  // namespace railyard
