#include "controller/cli/commands.hpp"
#include "controller/experiment/result_files.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

struct ReportArguments : Subcommand {
  Option result{this, "result", "FILE", "A result.json, or its folder", required};
  Option output{this, "-o,--output", "DIR", "Where the reports go", required};
};

int report(const ReportArguments& options) {
  if (!options.output) {
    options.output.fail("the name is empty; give a folder for the reports");
  }
  report_stored_result(options.result.text, options.output.text);
  show_progress("wrote report.html, junit.xml and summary.md in " + options.output.text);
  return 0;
}

}  // namespace

void add_report_command(CommandLine& line) {
  line.add("report", "Make report.html, junit.xml and summary.md from a stored result",
           {"railyard report railyard-results/demo -o reports",
            "railyard report ring-sweep/points/3/result.json -o point-3"},
           report);
}

}  // namespace railyard
