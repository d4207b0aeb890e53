// A cabling plan says which port of a real fabric should be cabled to which, and each node's LLDP
// dump shows its actual neighbours. The audit compares the two, and reports the cables that are
// misplaced, missing or unplanned. `railyard cabling` prints its result.
#pragma once

#include "controller/model/cabling/records.hpp"
#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

struct CablingAudit {
  CablingPlan plan;
  Lldp lldp;           ///< The neighbours in the dumps, under the plan's names.
  int as_planned = 0;  ///< The number of cables that LLDP shows in the right ports.
  /// The number of cables that could not be checked, because neither end has a dump or the
  /// neighbour did not give its name.
  int unchecked = 0;
  std::vector<Finding> findings;
  std::vector<Finding> notes;
  std::vector<std::string> warnings;
};

CablingAudit audit_cabling(const CablingRecords& records);

}  // namespace railyard
