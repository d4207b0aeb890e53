// `railyard cabling` audits a cluster's cables: it compares the planned cables with the neighbours
// that LLDP reports. These functions format that audit, as text for a terminal or as JSON for
// scripts.
#pragma once

#include "controller/analysis/cabling/audit.hpp"

namespace railyard {

std::string audit_text(const CablingAudit& audit);
std::string audit_json(const CablingAudit& audit);

}  // namespace railyard
