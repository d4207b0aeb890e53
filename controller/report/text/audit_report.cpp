#include "controller/report/text/audit_report.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "controller/report/text/json_parts.hpp"
#include "controller/report/text/table.hpp"

namespace railyard {

std::string audit_text(const CablingAudit& audit) {
  std::string text = findings_text(audit.findings) + findings_text(audit.notes, "note");
  text += fmt::format(
      "{}{} of {} as planned, by the LLDP of {} of {}: {}\n", text.empty() ? "" : "\n",
      audit.as_planned, counted(audit.plan.cables.size(), "cable"), audit.lldp.nodes.size(),
      counted(audit.plan.nodes.size(), "node"), counted(audit.findings.size(), "finding"));
  if (audit.unchecked > 0) {
    text += fmt::format("{} not checked, for want of a dump that names the far end\n",
                        counted(audit.unchecked, "cable"));
  }
  return text;
}

std::string audit_json(const CablingAudit& audit) {
  const Json neighbours = array_of(audit.lldp.neighbours, [](const Neighbour& neighbour) {
    return Json::array({to_string(neighbour.port), to_string(neighbour.seen)});
  });
  return to_text({{"format", 1},
                  {"passed", audit.findings.empty()},
                  {"plan", {{"read_as", audit.plan.format}, {"nodes", audit.plan.nodes.size()}}},
                  {"cables",
                   {{"planned", audit.plan.cables.size()},
                    {"as_planned", audit.as_planned},
                    {"unchecked", audit.unchecked}}},
                  {"nodes", audit.lldp.nodes},
                  {"neighbours", neighbours},
                  {"warnings", audit.warnings},
                  {"findings", findings_json(audit.findings)},
                  {"notes", findings_json(audit.notes)}});
}

}  // namespace railyard
