// In LLDP, a device rarely names itself and its ports as the cabling plan does: it says
// "Leaf1.example.com" and "Et1/1", or gives only a MAC address. `match_to_plan` translates the
// neighbours in LLDP dumps into the plan's names, so that the two can be compared.
#pragma once

#include "controller/model/cabling/records.hpp"
#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

struct Sightings {
  Lldp lldp;
  /// The notes are remarks for the user. There is one for each port whose neighbour was left out,
  /// for example because it belongs to the management network. There is also one for each neighbour
  /// that says too little to be identified, but could be the planned one. Such a note names the
  /// planned cable, and `lldp` lists the planned neighbour for that port.
  std::vector<Finding> notes;
};

Sightings match_to_plan(const CablingPlan& plan, const LldpDumps& dumps);

}  // namespace railyard
