// Compares a cabling plan with what LLDP shows, and works out which plugs to move. Both the
// diagnosis of a lab and the audit of a real fabric use it.
#pragma once

#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

/// Findings of the kinds "swap", "misplaced", "missing" and "unexpected", each with the moves that
/// mend it. A cable is judged only if LLDP was asked on one of its ends.
std::vector<Finding> check_cabling(const std::vector<Cable>& plan, const Lldp& lldp);

}  // namespace railyard
