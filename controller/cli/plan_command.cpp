#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "controller/cli/plan_arguments.hpp"
#include "controller/input/files/fabric_output.hpp"
#include "controller/input/files/job_file.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/report/text/plan_report.hpp"
#include "controller/system/progress.hpp"
#include "controller/system/shipped_files.hpp"

namespace railyard {
namespace {

constexpr int default_seeds = 8;
constexpr int max_seeds = 10'000;
constexpr int max_radix = 4096;
constexpr int max_pod_gpus = 1 << 24;

void set_key(Value& table, const char* key, Value value) {
  std::erase_if(table.items, [&](const Value& item) { return item.key == key; });
  value.key = key;
  table.items.push_back(std::move(value));
}

/// Writes --fabric and --size into the scenario's document before it is read, so that they are
/// checked like the file's own keys.
void apply_options(const PlanArguments& options, Value& scenario) {
  if (options.fabric) {
    Value path = options.fabric;
    path.text = std::filesystem::absolute(file_or_shipped(path.text, Shipped::fabric));
    set_key(scenario, "fabric", path);
  }
  const auto workloads = std::ranges::find(scenario.items, "workload", &Value::key);
  if (!options.size || workloads == scenario.items.end()) {
    return;
  }
  for (Value& workload : workloads->type == Value::Type::list ? std::span(workloads->items)
                                                              : std::span(&*workloads, 1)) {
    if (std::ranges::count(workload.items, "collective", &Value::key) > 0) {
      set_key(workload, "size", options.size);
    }
  }
}

/// Sets the fabric's dilation to 1. A plan runs no lab, so it must not refuse a delay that would be
/// too long to emulate once it is dilated.
void run_undilated(Value& fabric) {
  set_key(fabric, "dilation", {.type = Value::Type::integer, .place = fabric.place, .text = "1"});
}

Printout plan_scenario(const PlanArguments& options) {
  const int seeds = options.seeds ? options.seeds.as_int(1, max_seeds) : default_seeds;
  const LoadedScenario loaded =
      load_scenario(file_or_shipped(options.file.text, Shipped::scenario),
                    {.on_paper = true,
                     .edit_scenario = [&](Value& file) { apply_options(options, file); },
                     .edit_fabric = run_undilated});
  const Fabric& fabric = loaded.lab->fabric;
  const Scenario& scenario = loaded.scenario;
  for (const Workload& workload : scenario.workloads) {
    for (const std::string& warning : workload.warnings) {
      show_warning(fmt::format("workload \"{}\": {}", workload.name, warning));
    }
  }
  return scenario_plan_printout(fabric, scenario, seeds,
                                predict::plan_scenario(fabric, scenario, seeds));
}

Printout plan_job(const PlanArguments& options) {
  const JobSpec job = read_job_file(options.file.text, JobUse::plan);
  const predict::Hardware hardware = read_hardware(options);
  if (hardware.link.empty() && !options.rate) {
    throw InputError("`plan job` needs hardware; add --platform hgx-b300, or --rate and --domain");
  }
  const predict::JobPlan plan = predict::plan_job(job, hardware.interconnect());
  return job_plan_printout(job, hardware, plan,
                           scaling_curve(job, hardware.interconnect(), max_gpus));
}

int read_hosts(const PlanArguments& options, int rails) {
  if (options.hosts) {
    forbid({&options.gpus}, "and --hosts both give the size; keep one");
    return options.hosts.as_int(rails == 1 ? 2 : 1, max_pod_gpus / rails);
  }
  const int gpus = options.gpus.as_int(2, max_pod_gpus);
  if (gpus % rails != 0) {
    options.gpus.fail("{} GPUs are not whole hosts of {}; use {}", gpus, rails,
                      (gpus / rails + 1) * rails);
  }
  return gpus / rails;
}

predict::PodRequest read_pod_request(const PlanArguments& options,
                                     const predict::Hardware& hardware) {
  predict::PodRequest request{.rails = hardware.rails.value,
                              .planes = hardware.planes.value,
                              .oversubscription = hardware.oversubscription.value,
                              .port_rate = hardware.port_rate.value};
  options.radix.read_int(request.radix, 2, max_radix);
  options.tiers.read_int(request.tiers, 1, 3);
  if (options.layout) {
    request.layout = static_cast<Layout>(options.layout.as_choice({"rail", "tor"}, "layout"));
  }
  if (hardware.has_scale_up()) {
    request.scale_up = {hardware.domain.value, hardware.scale_up_rate.value};
  }
  return request;
}

void write_fabrics(const PlanArguments& options, const predict::Pod& pod) {
  const std::string size = fmt::format("{} GPUs at {:.3g}:1", pod.gpus, pod.oversubscription);
  std::vector<PlannedFabric> fabrics;
  if (options.output) {
    fabrics.push_back({options.output, pod.spec, "A pod of " + size});
  }
  if (options.twin) {
    fabrics.push_back({options.twin, twin_of(pod), "A lab-sized twin of " + size});
  }
  write_planned_fabrics(fabrics);
}

Printout plan_fabric(const PlanArguments& options) {
  predict::Hardware hardware = read_hardware(options);
  hardware.link.clear();
  predict::PodRequest request = read_pod_request(options, hardware);
  std::optional<predict::Pod> pod;
  if (options.gpus || options.hosts) {
    request.hosts = read_hosts(options, request.rails);
    pod = size_pod(request);
  } else {
    forbid({&options.output, &options.twin, &options.platform, &options.rails, &options.layout,
            &options.domain},
           "needs the size of the pod; add --gpus or --hosts");
  }
  if (options.output || options.twin) {
    hardware.require_scale_up_rate();
    write_fabrics(options, *pod);
  }
  const Printout plan = fabric_plan_printout(
      hardware, request, options.radix ? predict::Basis::given : predict::Basis::assumed, pod);
  return options.twin ? with_twin_questions(plan, predict::compare_twin(pod->spec, twin_of(*pod)))
                      : plan;
}

int plan(const PlanArguments& options) {
  const std::string& subject = options.subject.text;
  const bool takes_file = subject == "scenario" || subject == "job";
  if (takes_file && !options.file) {
    throw InputError("`plan {0}` needs a {0} file; name one", subject);
  }
  if (!takes_file && options.file) {
    throw InputError(
        "`plan {}` takes no file, so {} is one word too many; see `railyard plan --help`", subject,
        in_quotes(options.file.text));
  }
  for (const PlanOption* option : options.all) {
    if (*option && !contains(option->subjects, subject)) {
      throw InputError("{} is for `plan {}`; leave it out of `plan {}`", option->key,
                       join(option->subjects, "|"), subject);
    }
  }
  const auto make_plan = subject == "scenario"     ? plan_scenario
                         : subject == "collective" ? plan_collective
                         : subject == "fabric"     ? plan_fabric
                                                   : plan_job;
  return finish(make_plan(options), options.json);
}

}  // namespace

void add_plan_command(CommandLine& line) {
  line.add("plan",
           "Predict a scenario, a collective, a fabric or a job at full scale, without a lab",
           {"railyard plan fabric --gpus 1024 --platform hgx-b300 -o pod.toml --twin twin.toml",
            "railyard plan scenario demo --fabric pod.toml",
            "railyard plan collective --ranks 32 --size 17.5GB --rate 400G --efficiency 0.85",
            "railyard plan job configs/jobs/moe.toml --platform gb300-nvl72"},
           plan);
}

}  // namespace railyard
