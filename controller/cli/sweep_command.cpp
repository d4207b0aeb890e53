#include <fmt/core.h>

#include <algorithm>

#include "controller/cli/commands.hpp"
#include "controller/cli/one_run.hpp"
#include "controller/cli/shipped_files.hpp"
#include "controller/cli/site_arguments.hpp"
#include "controller/experiment/lab_testbed.hpp"
#include "controller/report/json.hpp"
#include "controller/sweep/sweep_report.hpp"
#include "controller/system/interrupt.hpp"

namespace railyard {
namespace {

struct SweepArguments {
  std::string scenario;
  SweepRequest request;
  Names more_vary;
  std::string output;
  SiteArguments site;
  bool csv = false;
  bool json = false;
};

/// The points that one lab serves.
struct Batch {
  const LabSource* source = nullptr;
  SiteOptions site;
  std::vector<std::size_t> points;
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
  if (options.csv && options.json) {
    throw InputError("--csv and --json both go to standard output; choose one, as -o gets both");
  }
  request.scenario = file_or_shipped(options.scenario, Shipped::scenario);
  request.frr_configs = options.site.frr_folder();
  return request;
}

std::vector<Batch> batches_of(const Sweep& sweep, const SiteArguments& site) {
  std::vector<Batch> batches;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    const SweepPoint& point = sweep.points[i];
    auto batch = std::ranges::find(batches, point.lab.get(), &Batch::source);
    if (batch == batches.end()) {
      batch = batches.insert(batch, {point.lab.get(), site.options_for(*point.lab)});
    }
    batch->site.workload_memory =
        std::max(batch->site.workload_memory, memory_for(point.lab->fabric, point.scenario));
    batch->points.push_back(i);
  }
  return batches;
}

void save(const Sweep& sweep, const fs::path& folder) {
  write_file(folder / "sweep.json", sweep_json(sweep));
  write_file(folder / "sweep.csv", sweep_csv(sweep));
  write_file(folder / "runs.csv", runs_csv(sweep));
}

void run_batch(const Batch& batch, const fs::path& folder, Sweep& sweep) {
  std::optional<TemporaryLab> lab;
  for (const std::size_t index : batch.points) {
    const SweepPoint& point = sweep.points[index];
    if (!lab) {
      lab.emplace(*batch.source, batch.site);
    }
    if (!sweep.keys.empty()) {
      show_progress(fmt::format("point {} of {}: {}", index + 1, sweep.points.size(),
                                describe(sweep, point)));
    }
    LabTestbed testbed(lab->agent(), lab->info(), point.scenario);
    const Result result = run_scenario(point.scenario, testbed, [&](const Result& so_far) {
      record(sweep, index, so_far);
      write_file(folder / point_file(index), result_json(point.result.value()));
      save(sweep, folder);
    });
    // The lab may not have healed, and would then taint the next point.
    if (verdict(result) == ExitCode::untrusted) {
      lab.reset();
    }
  }
}

int sweep_command(const SweepArguments& options) {
  Sweep sweep = plan_sweep(request_of(options));
  std::ranges::for_each(sweep.warnings, show_warning);
  const std::vector<Batch> batches = batches_of(sweep, options.site);
  catch_interrupts();
  for (const Batch& batch : batches) {
    check_site(*batch.source, batch.site);
  }
  const fs::path folder = prepare_output(options.output, sweep.scenario + "-sweep");
  try {
    for (const Batch& batch : batches) {
      run_batch(batch, folder, sweep);
    }
  } catch (const std::exception&) {
    if (sweep.points.front().result) {
      show_progress("the sweep is cut short; what has finished is in " + folder.string());
    }
    throw;
  }
  show_progress("wrote sweep.json, sweep.csv and runs.csv in " + folder.string());
  print((options.json ? sweep_json : options.csv ? sweep_csv : sweep_table)(sweep));
  return static_cast<int>(verdict(sweep));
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
  command.option("-o,--output", options.output, "DIR",
                 "Where results go (default railyard-results/SCENARIO-sweep)");
  options.site.add_to(command, {"sandbox", "host"});
  command.flag("--csv", options.csv, "Print the table as CSV");
  add_json_flag(command, options.json);
}

}  // namespace railyard
