#include "controller/cli/commands.hpp"
#include "controller/input/cabling/cabling_files.hpp"
#include "controller/report/text/audit_report.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

struct CablingArguments : Subcommand {
  Option plan{this, "plan", "FILE", "DOT, CSV, NVIDIA Air JSON, containerlab or a fabric",
              required};
  OptionList dumps{this, "--lldp", "NODE=FILE",
                   "A node's LLDP JSON, from lldpctl or EOS; or NODE.json, or a folder of them",
                   required};
  OptionList more_dumps{this, "dumps", "FILE", "More of the same, after --lldp"};
  JsonFlag json{this};
};

int check_dumps(const CablingArguments& options) {
  std::vector<std::string> dumps = options.dumps;
  dumps.insert(dumps.end(), options.more_dumps.begin(), options.more_dumps.end());
  const CablingAudit audit = audit_cabling(read_cabling(options.plan.text, dumps));
  for (const std::string& warning : audit.warnings) {
    show_warning(warning);
  }
  print(options.json ? audit_json(audit) : audit_text(audit));
  return static_cast<int>(fabric_verdict(audit.findings.empty()));
}

}  // namespace

void add_cabling_command(CommandLine& line) {
  line.add("cabling", "Check a real fabric's LLDP dumps against its cabling plan",
           {"railyard cabling topology.dot --lldp leaf1=leaf1.json leaf2=leaf2.json",
            "railyard cabling cables.csv --lldp dumps/ --json"},
           check_dumps);
}

}  // namespace railyard
