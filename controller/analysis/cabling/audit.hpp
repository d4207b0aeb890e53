// Finds the cables of a real fabric that are not where its plan has them, from the LLDP dumps of
// its nodes.
#pragma once

#include "controller/model/cabling/records.hpp"
#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

struct CablingAudit {
  CablingPlan plan;
  Lldp lldp;
  int as_planned = 0;  ///< Cables that LLDP shows in the right ports.
  int unchecked = 0;   ///< Cables with a dump from neither end, or a neighbour without a name.
  std::vector<Finding> findings;
  std::vector<Finding> notes;
  std::vector<std::string> warnings;
};

CablingAudit audit_cabling(const CablingRecords& records);

}  // namespace railyard
