#include "controller/analysis/compare/comparison.hpp"
#include "controller/cli/commands.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

struct CompareArguments {
  std::string old_path;
  std::string new_path;
  bool json = false;
};

int compare(const CompareArguments& options) {
  const Comparison comparison = compare_files(options.old_path, options.new_path);
  print(options.json ? comparison_json(comparison) : comparison_table(comparison));
  for (const std::string& warning : remarks_of(comparison).warnings) {
    show_warning(warning);
  }
  return 0;
}

}  // namespace

void add_compare_command(CommandLine& line) {
  auto [command, options] =
      line.add("compare", "Put two results, or two nccl-tests outputs, side by side",
               {"railyard compare results/before results/after",
                "railyard compare monday.log friday.log --json"},
               compare);
  command
      .option("old", options.old_path, "FILE", "A result.json, its folder, or an nccl-tests output")
      .required();
  command.option("new", options.new_path, "FILE", "Another of the same kind").required();
  add_json_flag(command, options.json);
}

}  // namespace railyard
