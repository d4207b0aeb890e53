// A lab (an emulated network) counts frames on its cables as they are really plugged, from the
// moment that it started. A real switch shows its counters by port, since they were last cleared,
// and does not know if a cable is in the wrong port. These functions turn the lab's counters into
// the kind that an operator would see, for `railyard counters` and the exercises for students.
#pragma once

#include "controller/lab/protocol/messages.hpp"

namespace railyard {

/// Returns one row for each sending port. The row names the far end that the cabling plan gives,
/// even if the cable really leads elsewhere.
std::vector<LinkCounters> by_planned_cable(const Fabric& fabric, std::vector<LinkCounters> links);

/// Saves the totals of `status` in the folder of the lab named `lab`, so that
/// counters_since_clear() counts from them.
void clear_counters(const std::string& lab, const LabStatus& status);
/// Returns one row for each port, in the order of the fabric's nodes. If a port has a queue for
/// each priority, the queues' counters are summed into one.
std::vector<LinkCounters> counters_since_clear(const std::string& lab, const LabStatus& status);

}  // namespace railyard
