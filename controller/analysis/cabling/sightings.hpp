// A device rarely names itself and its ports as the plan does: it says "Leaf1.example.com" and
// "Et1/1", or gives only a MAC address. This turns LLDP dumps into neighbours that bear the plan's
// names, so that the two can be compared.
#pragma once

#include "controller/model/cabling/records.hpp"
#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

struct Sightings {
  Lldp lldp;
  /// One note for each port whose neighbour was left out, or says too little to be identified. A
  /// note of the second sort names the planned cable, and `lldp` shows that cable as planned.
  std::vector<Finding> notes;
};

Sightings match_to_plan(const CablingPlan& plan, const LldpDumps& dumps);

}  // namespace railyard
