#include "controller/cli/commands.hpp"
#include "controller/experiment/compare_files.hpp"
#include "controller/report/text/comparison_report.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

struct CompareArguments : Subcommand {
  Option old_path{this, "old", "FILE", "A result.json, its folder, or an nccl-tests output",
                  required};
  Option new_path{this, "new", "FILE", "Another of the same kind", required};
  JsonFlag json{this};
};

int compare(const CompareArguments& options) {
  const Comparison comparison = compare_files(options.old_path.text, options.new_path.text);
  print(options.json ? comparison_json(comparison) : comparison_table(comparison));
  for (const std::string& warning : remarks_of(comparison).warnings) {
    show_warning(warning);
  }
  return 0;
}

}  // namespace

void add_compare_command(CommandLine& line) {
  line.add("compare", "Put two results, or two nccl-tests outputs, side by side",
           {"railyard compare results/before results/after",
            "railyard compare monday.log friday.log --json"},
           compare);
}

}  // namespace railyard
