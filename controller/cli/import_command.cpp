#include "controller/cli/commands.hpp"
#include "controller/input/nccl/log_file.hpp"
#include "controller/report/text/log_report.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

struct ImportArguments : Subcommand {
  Option file{this, "file", "FILE", "The log, or - for standard input", required};
  JsonFlag json{this};
};

int import_log(const ImportArguments& options) {
  const NcclLog log = read_nccl_log(input_path(options.file.text));
  if (options.json) {
    write_log_json(log, print);
  } else {
    print(log_table(log));
  }
  for (const LogWarning& warning : log.warnings) {
    show_warning(describe(warning, options.file.text));
  }
  return 0;
}

}  // namespace

void add_import_command(CommandLine& line) {
  line.add("import", "Show an nccl-tests output or NCCL debug log as Railyard understands it",
           {"railyard import all_reduce.log", "zcat job.log.gz | railyard import - --json"},
           import_log);
}

}  // namespace railyard
