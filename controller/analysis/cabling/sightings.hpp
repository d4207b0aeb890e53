// Turns LLDP dumps into neighbours that bear the plan's names.
#pragma once

#include "controller/input/cabling/lldp_dump.hpp"
#include "controller/input/cabling/plan.hpp"
#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

/// By the plan's name for the node.
using LldpDumps = std::map<std::string, LldpDump>;

struct Sightings {
  Lldp lldp;
  /// Neighbours that were left out, and those that say too little to be sure of. Only the latter
  /// name a link, and stand in `lldp` as planned.
  std::vector<Finding> notes;
};

Sightings match_to_plan(const CablingPlan& plan, const LldpDumps& dumps);

}  // namespace railyard
