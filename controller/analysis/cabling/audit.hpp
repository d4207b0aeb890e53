// A plan against the LLDP dumps of a real fabric.
#pragma once

#include "controller/analysis/cabling/sightings.hpp"

namespace railyard {

struct CablingAudit {
  CablingPlan plan;
  Lldp lldp;
  int as_planned = 0;
  int unchecked = 0;  ///< Cables with a dump from neither end, or a neighbour without a name.
  std::vector<Finding> findings;
  std::vector<Finding> notes;
  std::vector<std::string> warnings;
};

/// Each of `dumps` is NODE=FILE, a file that is named for its node, or a folder of such files.
CablingAudit audit_cabling(const std::filesystem::path& plan,
                           const std::vector<std::string>& dumps);

std::string audit_text(const CablingAudit& audit);
std::string audit_json(const CablingAudit& audit);

}  // namespace railyard
