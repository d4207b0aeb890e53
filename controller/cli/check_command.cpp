#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/cli/checkup_file.hpp"
#include "controller/cli/commands.hpp"
#include "controller/lab/launch/standing_lab.hpp"
#include "controller/lessons/sitting.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/table.hpp"
#include "controller/system/files.hpp"

namespace railyard {
namespace {

struct CheckArguments {
  std::string save;
  std::string baseline;
  std::string lab;
  bool json = false;
};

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

int check_lab(const CheckArguments& options) {
  StandingLab lab(options.lab);
  refuse_while_hidden(lab.name(), "`check` would name it");
  const Fabric fabric = ask<LabInfo>(lab, InfoRequest{}).fabric;
  const auto baseline = options.baseline.empty()
                            ? std::nullopt
                            : std::optional(read_checkup(options.baseline, fabric));
  const Checkup checkup = check_fabric(fabric, ask<Survey>(lab, SurveyRequest{}), baseline);
  print(options.json ? checkup_json(checkup, fabric) : checkup_text(checkup));
  if (!options.save.empty()) {
    write_file(options.save, checkup_json(checkup, fabric));
  }
  return static_cast<int>(checkup.diagnosis.findings.empty() ? ExitCode::ok
                                                             : ExitCode::fabric_at_fault);
}

}  // namespace

void add_check_command(CommandLine& line) {
  auto [command, options] = line.add(
      "check", "Check the cabling, routing and bandwidth of a lab that is up",
      {"railyard check", "railyard check --save good.json", "railyard check --baseline good.json"},
      check_lab);
  command.option("--save", options.save, "FILE", "Keep the result as a baseline");
  command.option("--baseline", options.baseline, "FILE",
                 "Report only what is worse than in this saved result");
  add_lab_option(command, options.lab);
  add_json_flag(command, options.json);
}

}  // namespace railyard
