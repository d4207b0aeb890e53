// This compares a cabling plan with the neighbours that LLDP shows, and works out which plugs to
// move. Both the diagnosis of an emulated fabric and the audit of a real one use it.
#pragma once

#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

/// Returns findings of the kinds "swap", "misplaced", "missing" and "unexpected", each with the
/// steps that mend it. A cable is reported as missing only if the node at one of its ends was asked
/// for its neighbours, and so is in `lldp.nodes`.
std::vector<Finding> check_cabling(const std::vector<Cable>& plan, const Lldp& lldp);

}  // namespace railyard
