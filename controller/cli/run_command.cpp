#include <algorithm>

#include "controller/cli/commands.hpp"
#include "controller/cli/gate_arguments.hpp"
#include "controller/cli/shipped_files.hpp"
#include "controller/cli/site_arguments.hpp"
#include "controller/experiment/hardware_testbed.hpp"
#include "controller/experiment/lab_testbed.hpp"
#include "controller/experiment/memory.hpp"
#include "controller/experiment/output_folder.hpp"
#include "controller/experiment/result_files.hpp"
#include "controller/input/document/shell_syntax.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/lab/launch/temporary_lab.hpp"
#include "controller/report/text/json.hpp"
#include "controller/report/text/table.hpp"
#include "controller/system/interrupt.hpp"

namespace railyard {
namespace {

struct RunArguments {
  std::string scenario;
  std::string output;
  SiteArguments site;
  GateArguments gates;
  std::string launch;
  std::string launch_timeout = "60min";
  std::string rendezvous;
  std::string trafficgen;
  bool json = false;
};

void check_combination(const RunArguments& options) {
  const SiteArguments& site = options.site;
  if (site.on != "hardware" &&
      !(options.launch + options.rendezvous + options.trafficgen).empty()) {
    throw InputError(
        "--launch, --rendezvous and --trafficgen are for real machines: add --on hardware");
  }
  if (site.on == "hardware" && site.describe_a_lab()) {
    throw InputError(
        "--launcher, --lab, --frr-configs, --clock, --jobs and --no-snapshot are for emulated "
        "labs: leave them out with --on hardware");
  }
}

/// How a run keeps its files up to date.
struct Recording {
  /// Once the input and the machine are checked, and before a lab starts.
  std::function<void()> begin;
  std::function<void(const Result&)> on_case;
};

Result run_in_lab(const RunArguments& options, const LoadedScenario& loaded,
                  const Recording& recording) {
  const LabSource& source = loaded.lab.value();
  SiteOptions site = options.site.options_for(source);
  site.workload_memory = memory_for(source.fabric, loaded.scenario);
  site.will_diagnose = loaded.scenario.diagnose;
  check_site(source, site);
  recording.begin();
  const TemporaryLab lab(source, site);
  LabTestbed testbed(lab.cases(), lab.info(), loaded.scenario);
  return run_scenario(loaded.scenario, testbed, recording.on_case);
}

Result run_on_hardware(const RunArguments& options, const LoadedScenario& loaded,
                       const Recording& recording) {
  HardwareOptions hardware{
      .launch = split_command(options.launch, {"--launch"}),
      .timeout = parse_option("--launch-timeout", options.launch_timeout, parse_time)};
  if (hardware.launch.empty()) {
    throw InputError(
        "--on hardware needs a launcher for the ranks, such as --launch 'mpirun -n 16 --hostfile "
        "hosts'");
  }
  hardware.trafficgen = options.trafficgen.empty() ? sibling_program("railyard-trafficgen").string()
                                                   : options.trafficgen;
  if (!options.rendezvous.empty()) {
    hardware.trafficgen_arguments = {"--rendezvous", options.rendezvous};
  }
  HardwareTestbed testbed(hardware, loaded.scenario,
                          loaded.lab ? std::optional(loaded.lab->fabric) : std::nullopt);
  recording.begin();
  return run_scenario(loaded.scenario, testbed, recording.on_case);
}

Result result_before_cases(const RunArguments& options, const LoadedScenario& loaded) {
  Result result{.scenario = loaded.scenario.name,
                .fabric = loaded.lab ? loaded.lab->fabric.name : "",
                .seed = loaded.scenario.seed,
                .environment = {.on = options.site.on}};
  std::ranges::transform(loaded.scenario.cases, std::back_inserter(result.planned_cases),
                         &Case::name);
  if (options.site.on != "hardware") {
    result.plan = loaded.lab.value().fabric;
    const SiteOptions site = options.site.options_for(*loaded.lab);
    result.environment.launcher = to_string(site.launcher);
    result.environment.virtual_time = !site.on_host && !site.wall_clock;
    result.environment.dilation = result.plan->dilation;
    result.environment.ports = result.plan->qos ? "asic" : "tc";
  }
  return result;
}

int run_command(const RunArguments& options) {
  check_combination(options);
  const bool on_hardware = options.site.on == "hardware";
  LoadedScenario loaded = load_scenario(file_or_shipped(options.scenario, Shipped::scenario),
                                        {on_hardware, options.site.frr_folder()});
  options.gates.add_expectations(loaded.scenario);
  Result result = result_before_cases(options, loaded);
  const std::optional<Baseline> baseline = options.gates.read_baseline(
      result, loaded.scenario, output_folder(options.output, result.scenario) / "result.json");
  catch_interrupts();

  fs::path folder;
  const auto save = [&](const Result& so_far) {
    result = baseline ? baseline->judge(so_far) : so_far;
    save_result_files(result, folder);
  };
  const auto begin = [&] {
    const fs::path output = prepare_output(options.output, result.scenario);
    retire_result_files(output, baseline ? baseline->file() : "");
    folder = output;
    save(result);
  };
  try {
    (on_hardware ? run_on_hardware : run_in_lab)(options, loaded, {begin, save});
  } catch (const std::exception& error) {
    if (!folder.empty()) {
      save_cut_short(result, error.what(), folder);
    }
    throw;
  }
  if (baseline) {
    std::ranges::for_each(baseline->warnings(result), show_warning);
  }
  show_progress("wrote " + describe_result_files(folder));
  print(options.json ? result_json(result) : result_table(result));
  return static_cast<int>(verdict(result));
}

}  // namespace

void add_run_command(CommandLine& line) {
  auto [command, options] = line.add(
      "run", "Run a scenario's baseline and cases, and report each slowdown",
      {"railyard run demo", "railyard run gate.toml --frr-configs generated/ -o results --json",
       "railyard run gate.toml --expect min_busbw=90GB/s --baseline main/result.json",
       "railyard run pod.toml --on hardware --launch 'srun -N 8' --rendezvous node1:29500"},
      run_command);
  command.option("scenario", options.scenario, "FILE", "The scenario, or a shipped one's name")
      .required();
  command.option("-o,--output", options.output, "DIR",
                 "Where result.json and the reports go (default railyard-results/SCENARIO)");
  options.site.add_to(command, {"sandbox", "host", "hardware"});
  options.site.add_jobs_to(command);
  options.gates.add_to(command);
  command.option("--launch", options.launch, "COMMAND",
                 "On hardware: what starts the ranks, such as mpirun or srun");
  command.option("--launch-timeout", options.launch_timeout, "TIME",
                 "On hardware: the longest that one workload may take (default 60min)");
  command.option("--rendezvous", options.rendezvous, "HOST:PORT",
                 "On hardware: where rank 0 listens");
  command.option("--trafficgen", options.trafficgen, "PATH",
                 "On hardware: railyard-trafficgen's path there (default: as here)");
  add_json_flag(command, options.json);
}

}  // namespace railyard
