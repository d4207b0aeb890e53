// The agent counts frames on the cables as they really run, since the lab began. A switch shows its
// counters by port, since they were last cleared, and knows nothing of miswires. These functions
// turn the first kind into the second.
#pragma once

#include "controller/lab/protocol/messages.hpp"

namespace railyard {

/// One row for each port, whose far end is the planned one: counters do not know of miswires.
std::vector<LinkCounters> by_planned_cable(const Fabric& fabric, std::vector<LinkCounters> links);

/// Makes counters_since_clear() start from these totals.
void clear_counters(const std::string& lab, const LabStatus& status);
/// One row for each port, in the order of the nodes. On a port that has priorities, they are summed
/// into one.
std::vector<LinkCounters> counters_since_clear(const std::string& lab, const LabStatus& status);

}  // namespace railyard
