// People often write a plan with the labels on a chassis, such as "NIC 1 port 1", while LLDP gives
// the system's names, such as "enp24s0np0". No rule turns one into the other. But where a cable
// joins the planned nodes, the name that LLDP gives at its end must be the label's.
#pragma once

#include "controller/analysis/cabling/sightings.hpp"

namespace railyard {

/// Replaces the names in `sightings` with the plan's labels, and adds one note that says so. A
/// second note names the cables whose label is in doubt, because it seems to be another port's.
void match_port_labels(const CablingPlan& plan, Sightings& sightings);

}  // namespace railyard
