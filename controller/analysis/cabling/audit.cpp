#include "controller/analysis/cabling/audit.hpp"

#include "common/text.hpp"
#include "controller/analysis/cabling/port_labels.hpp"
#include "controller/analysis/cabling/sightings.hpp"
#include "controller/analysis/diagnose/cabling.hpp"

namespace railyard {
namespace {

std::set<Port> ports_of(const std::vector<Finding>& findings) {
  std::set<Port> ports;
  for (const Finding& finding : findings) {
    for (const auto& [a, b] : finding.links) {
      ports.insert({a, b});
    }
  }
  return ports;
}

void count_cables(const LldpDumps& dumps, CablingAudit& audit) {
  const std::set<Port> wrong = ports_of(audit.findings);
  const std::set<Port> unsure = ports_of(audit.notes);
  for (const Cable& cable : audit.plan.cables) {
    if (!wrong.contains(cable.a) && !wrong.contains(cable.b)) {
      const bool asked = dumps.contains(cable.a.node) || dumps.contains(cable.b.node);
      ++(asked && !unsure.contains(cable.a) ? audit.as_planned : audit.unchecked);
    }
  }
}

/// A node that goes by another name than the plan's looks like a miswire.
void warn_of_strangers(CablingAudit& audit) {
  std::set<std::string> strangers;
  for (const Neighbour& neighbour : audit.lldp.neighbours) {
    if (!audit.plan.nodes.contains(neighbour.seen.node)) {
      strangers.insert(in_quotes(neighbour.seen.node));
    }
  }
  if (!strangers.empty()) {
    audit.warnings.push_back("LLDP names nodes that the plan does not have: " +
                             join({strangers.begin(), strangers.end()}, ", "));
  }
}

}  // namespace

CablingAudit audit_cabling(const CablingRecords& records) {
  Sightings sightings = match_to_plan(records.plan, records.dumps);
  match_port_labels(records.plan, sightings);
  CablingAudit audit{.plan = records.plan,
                     .lldp = std::move(sightings.lldp),
                     .notes = std::move(sightings.notes),
                     .warnings = records.warnings};
  audit.findings = check_cabling(audit.plan.cables, audit.lldp);
  count_cables(records.dumps, audit);
  warn_of_strangers(audit);
  return audit;
}

}  // namespace railyard
