#include <algorithm>

#include "controller/cli/commands.hpp"
#include "controller/cli/shipped_files.hpp"
#include "controller/cli/site_arguments.hpp"
#include "controller/experiment/output_folder.hpp"
#include "controller/experiment/sweep/merge.hpp"
#include "controller/experiment/sweep/sweep_files.hpp"
#include "controller/experiment/sweep/sweep_run.hpp"
#include "controller/report/text/sweep_report.hpp"
#include "controller/system/interrupt.hpp"

namespace railyard {
namespace {

/// What `sweep` and `merge` do alike with their results.
struct SweepOutput {
  std::string folder;
  bool csv = false;
  bool json = false;

  void add_to(Subcommand& command) {
    command.option("-o,--output", folder, "DIR",
                   "Where results go (default railyard-results/SCENARIO-sweep)");
    command.flag("--csv", csv, "Print the table as CSV");
    add_json_flag(command, json);
  }

  void check() const {
    if (csv && json) {
      throw InputError("--csv and --json both go to standard output; choose one, as -o gets both");
    }
  }

  [[nodiscard]] fs::path prepare(const Sweep& sweep) const {
    return prepare_output(folder, sweep.scenario + "-sweep");
  }

  /// Gives the exit code.
  [[nodiscard]] int show(const Sweep& sweep) const {
    print((json ? sweep_json : csv ? sweep_csv : sweep_table)(sweep));
    return static_cast<int>(verdict(sweep));
  }
};

struct SweepArguments {
  /// Not the empty word, which is what `--shard "$UNSET"` gives, and must be refused.
  static constexpr const char* no_shard = "none";

  std::string scenario;
  SweepRequest request;
  Names more_vary;
  std::string shard = no_shard;
  SiteArguments site;
  SweepOutput output;
};

struct MergeArguments {
  Names shards;
  SweepOutput output;
};

SweepRequest request_of(const SweepArguments& options) {
  SweepRequest request = options.request;
  request.vary.insert(request.vary.end(), options.more_vary.begin(), options.more_vary.end());
  if (request.vary.empty() && request.each_link.empty()) {
    throw InputError("there is nothing to sweep; add --vary KEY=A,B or --each-link FAULT");
  }
  if (!request.links.empty() && request.each_link.empty()) {
    throw InputError("--links chooses the cables for --each-link; add that, or leave it out");
  }
  request.scenario = file_or_shipped(options.scenario, Shipped::scenario);
  request.frr_configs = options.site.frr_folder();
  return request;
}

int sweep_command(const SweepArguments& options) {
  options.output.check();
  const bool sharded = options.shard != SweepArguments::no_shard;
  const Shard shard = sharded ? parse_shard(options.shard) : Shard{};
  Sweep sweep = plan_sweep(request_of(options));
  std::ranges::for_each(sweep.warnings, show_warning);
  const std::vector<Batch> batches = batches_of(
      sweep, shard, [&](const LabSource& source) { return options.site.options_for(source); });
  catch_interrupts();
  for (const Batch& batch : batches) {
    check_site(*batch.source, batch.site);
  }
  const fs::path folder = options.output.prepare(sweep);
  if (sharded) {
    run_shard(batches, shard, folder, sweep);
  } else {
    run_batches(batches, folder, sweep);
    show_sweep_saved(folder);
  }
  return options.output.show(sweep);
}

int merge_command(const MergeArguments& options) {
  options.output.check();
  const Sweep sweep = merge_shards(read_shards(options.shards));
  std::ranges::for_each(sweep.warnings, show_warning);
  const fs::path folder = options.output.prepare(sweep);
  retire_sweep_files(folder);
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    save_sweep_point(sweep, index, folder);
  }
  save_sweep(sweep, folder);
  show_sweep_saved(folder);
  return options.output.show(sweep);
}

}  // namespace

void add_sweep_command(CommandLine& line) {
  auto [command, options] =
      line.add("sweep", "Run a scenario over a grid of values, or with a fault on each cable",
               {"railyard sweep ring.toml --vary qps=1,4,16 --vary seed=1..8",
                "railyard sweep lossy.toml --vary loss=0.1,1 --vary spines=2,4 --csv",
                "railyard sweep ring.toml --each-link 'rate factor=0.25' --links 'spine-*'"},
               sweep_command);
  command.option("scenario", options.scenario, "FILE", "The scenario, or a shipped one's name")
      .required();
  command.option("--vary", options.request.vary, "KEY=A,B",
                 "A key of the scenario or its fabric, and values or a range such as 1..8");
  command.option("keys", options.more_vary, "KEY=A,B", "More of the same, after --vary");
  command.option("--each-link", options.request.each_link, "FAULT",
                 "Rank the cables by what this fault costs, in place of the scenario's cases");
  command.option("--links", options.request.links, "PATTERN",
                 "With --each-link: only cables at such a node or port");
  command.flag("--diagnose", options.request.diagnose, "Diagnose every case, as `run` does");
  command.option("--shard", options.shard, "I/N",
                 "Run only the I-th of N shares, into DIR/shard-I-of-N, for `railyard merge`");
  options.site.add_to(command, {"sandbox", "host"});
  options.site.add_jobs_to(command);
  options.output.add_to(command);
}

void add_merge_command(CommandLine& line) {
  auto [command, options] = line.add(
      "merge", "Put the shards of a sweep together",
      {"railyard merge railyard-results/ring-sweep", "railyard merge shards/ -o results --csv"},
      merge_command);
  command.option("shards", options.shards, "DIR", "Shards, or folders that hold them").required();
  options.output.add_to(command);
}

}  // namespace railyard
