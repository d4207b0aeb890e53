#include "controller/report/text/checkup_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/report/text/json_parts.hpp"
#include "controller/report/text/table.hpp"

namespace railyard {
namespace {

Json checked_rate_json(const Bandwidth& row) {
  return {{"name", row.name},
          {"measured_Gbps", row.measured / 1_Gbps},
          {"expected_Gbps", row.expected / 1_Gbps}};
}

std::string checkup_json(const Checkup& checkup, const Fabric& fabric) {
  Json checks = Json::array();
  for (const Check& check : checkup.checks) {
    checks.push_back({{"name", check.name},
                      {"passed", check.passed ? Json(*check.passed) : Json()},
                      {"detail", check.detail}});
  }
  Json ports = Json::object();
  for (const auto& [port, rate] : checkup.ports) {
    ports[port] = rate / 1_Gbps;
  }
  return to_text({{"format", 1},
                  {"fabric", fabric.name},
                  {"passed", checkup.diagnosis.findings.empty()},
                  {"checks", checks},
                  {"findings", findings_json(checkup.diagnosis.findings)},
                  {"notes", findings_json(checkup.diagnosis.notes)},
                  {"rails", array_of(checkup.rails, checked_rate_json)},
                  {"paths", array_of(checkup.paths, checked_rate_json)},
                  {"ports_Gbps", ports},
                  {"ecmp_widths", checkup.widths}});
}

std::string bandwidth_table(const Checkup& checkup) {
  constexpr std::size_t paths_shown = 4;
  std::vector<Row> rows{{"bandwidth, one way", "measured", "expected"}};
  const auto add = [&](const std::string& name, const Bandwidth& row) {
    rows.push_back({name, fmt::format("{:.0f} Gb/s", row.measured / 1_Gbps),
                    fmt::format("{:.0f} Gb/s", row.expected / 1_Gbps)});
  };
  for (const Bandwidth& rail : checkup.rails) {
    add("all ports " + rail.name, rail);
  }
  auto paths = checkup.paths;
  std::ranges::stable_sort(paths, {},
                           [](const Bandwidth& path) { return path.measured / path.expected; });
  for (std::size_t i = 0; i < std::min(paths.size(), paths_shown); ++i) {
    add(paths[i].name, paths[i]);
  }
  return paths.empty() ? ""
                       : fmt::format("\n{}(the slowest of {} paths; --json has all)\n",
                                     align_columns(rows, "<>>"), paths.size());
}

std::string checkup_text(const Checkup& checkup) {
  std::vector<Row> rows;
  for (const Check& check : checkup.checks) {
    const char* verdict = check.passed.value_or(false) ? "ok" : "FAIL";
    rows.push_back({check.name, check.passed ? verdict : "-", check.detail});
  }
  const auto& [findings, notes] = checkup.diagnosis;
  return fmt::format("{}{}\n{}{}{}\n", align_columns(rows, "<<<"), bandwidth_table(checkup),
                     findings_text(findings), findings_text(notes, "note"),
                     findings.empty() ? "No findings." : counted(findings.size(), "finding") + ".");
}

}  // namespace

Printout checkup_printout(const Checkup& checkup, const Fabric& fabric) {
  return {checkup_text(checkup), checkup_json(checkup, fabric)};
}

}  // namespace railyard
