// A standing lab's counters as a switch shows them: by port, and since they were last cleared.
#pragma once

#include "controller/lab/protocol/messages.hpp"

namespace railyard {

/// One row for each port, whose far end is the planned one: counters do not know of miswires.
std::vector<LinkCounters> by_planned_cable(const Fabric& fabric, std::vector<LinkCounters> links);

/// Makes counters_since_clear() start from these totals.
void clear_counters(const std::string& lab, const LabStatus& status);
/// By planned cable. Each row's `priorities` are summed into one, on ports that have any.
std::vector<LinkCounters> counters_since_clear(const std::string& lab, const LabStatus& status);

}  // namespace railyard
