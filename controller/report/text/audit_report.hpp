// What `railyard cabling` prints: an audit as text for a terminal, or as JSON for scripts.
#pragma once

#include "controller/analysis/cabling/audit.hpp"

namespace railyard {

std::string audit_text(const CablingAudit& audit);
std::string audit_json(const CablingAudit& audit);

}  // namespace railyard
