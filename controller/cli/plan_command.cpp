#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "controller/cli/commands.hpp"
#include "controller/cli/plan_arguments.hpp"

namespace railyard {
namespace {

struct Subject {
  const char* name;
  void (*plan)(const PlanArguments&);
  bool takes_file;
};

constexpr std::array subjects{
    Subject{"scenario", plan_scenario, true}, Subject{"collective", plan_collective, false},
    Subject{"fabric", plan_fabric, false}, Subject{"job", plan_job, true}};

struct PlanOption {
  const char* name;
  const char* value;
  const char* subjects;
  const char* help;
};

constexpr auto with_hosts = "collective fabric job";
constexpr auto with_costs = "collective job";

constexpr std::array<PlanOption, 31> plan_options{{
    {"--fabric", "FILE", "scenario", "A fabric in place of the scenario's own"},
    {"--seeds", "N", "scenario", "How many draws of ECMP paths give the spread (default 8)"},
    {"--size", "SIZE", "scenario collective", "Of every collective, as nccl-tests counts it"},
    {"--collective", "NAME", "collective", "Default all_reduce"},
    {"--ranks", "N,...", "collective", "One count, or several to compare"},
    {"--algorithm", "NAME,...", "collective", "ring (default), tree, hierarchical or sharp"},
    {"--flop", "N", "collective", "Work that the ranks share before each call"},
    {"--tflops", "N", "collective", "What one GPU sustains"},
    {"--sites", "N", "collective", "How many sites share the ranks"},
    {"--site-rate", "RATE", "collective", "From one site to the others"},
    {"--site-km", "KM", "collective", "The length of fibre between sites"},
    {"--calibrate", "LOG", "collective", "Fit latency and efficiency to an nccl-tests output"},
    {"--link", "KIND", with_costs, "Defaults for roce, infiniband or nvlink"},
    {"--efficiency", "SHARE", with_costs, "Of the rate, such as 0.85 or 85%"},
    {"--latency", "TIME", with_costs, "From rank to rank"},
    {"--scale-up-efficiency", "SHARE", with_costs, "The same inside a domain"},
    {"--scale-up-latency", "TIME", with_costs, "The same inside a domain"},
    {"--platform", "NAME", with_hosts, "A built-in platform, or a file"},
    {"--rate", "RATE", with_hosts, "Of one port, per direction"},
    {"--planes", "N", with_hosts, "Ports a GPU"},
    {"--domain", "N", with_hosts, "GPUs in a scale-up domain"},
    {"--scale-up-rate", "RATE", with_hosts, "Of a GPU, per direction"},
    {"--oversubscription", "RATIO", with_hosts, "At the leaves, such as 2 or 2:1"},
    {"--gpus", "N", "fabric", "The size of the pod"},
    {"--hosts", "N", "fabric", "The same, in hosts"},
    {"--rails", "N", "fabric", "GPUs a host"},
    {"--radix", "N", "fabric", "Ports a switch (default 64)"},
    {"--tiers", "N", "fabric", "1, 2 or 3 (default: the fewest)"},
    {"--layout", "KIND", "fabric", "rail (default) or tor"},
    {"--output", "FILE", "fabric", "Write the fabric file"},
    {"--twin", "FILE", "fabric", "Write a fabric with the same ratios that fits a lab"},
}};

struct Options {
  std::string subject;
  std::string file;
  std::array<std::string, plan_options.size()> values;
  bool json = false;
};

int plan(const Options& options) {
  const Subject& subject = *std::ranges::find(subjects, options.subject, &Subject::name);
  if (subject.takes_file == options.file.empty()) {
    throw InputError(subject.takes_file
                         ? fmt::format("`plan {0}` needs a {0} file; name one", subject.name)
                         : fmt::format("`plan {}` takes no file, so {} is one word too many; see "
                                       "`railyard plan --help`",
                                       subject.name, in_quotes(options.file)));
  }
  std::vector<Value> given;
  for (std::size_t index = 0; index < plan_options.size(); ++index) {
    const PlanOption& option = plan_options[index];
    if (options.values[index].empty()) {
      continue;
    }
    if (const Names takers = split(option.subjects, ' '); !contains(takers, subject.name)) {
      throw InputError(fmt::format("{} is for `plan {}`; leave it out of `plan {}`", option.name,
                                   join(takers, "|"), subject.name));
    }
    given.push_back({.type = Value::Type::word,
                     .place = {option.name},
                     .text = options.values[index],
                     .key = option.name});
  }
  PlanArguments arguments(subject.name, std::move(given));
  arguments.file = options.file;
  arguments.json = options.json;
  subject.plan(arguments);
  return 0;
}

}  // namespace

const Value* PlanArguments::find(std::string_view name) const {
  const auto found = std::ranges::find(options_, name, &Value::key);
  return found == options_.end() ? nullptr : &*found;
}

const Value& PlanArguments::at(std::string_view name, std::string_view example) const {
  if (const Value* value = find(name)) {
    return *value;
  }
  throw InputError(
      fmt::format("`plan {0}` needs {1}; add it, as in {1} {2}", subject_, name, example));
}

void PlanArguments::forbid(const Names& names, std::string_view reason) const {
  for (const std::string& name : names) {
    if (find(name) != nullptr) {
      throw InputError(fmt::format("{} {}", name, reason));
    }
  }
}

void add_plan_command(CommandLine& line) {
  auto [command, options] = line.add(
      "plan", "Predict a scenario, a collective, a fabric or a job at full scale, without a lab",
      {"railyard plan fabric --gpus 1024 --platform hgx-b300 -o pod.toml --twin twin.toml",
       "railyard plan scenario demo --fabric pod.toml",
       "railyard plan collective --ranks 32 --size 17.5GB --rate 400G --efficiency 0.85",
       "railyard plan job configs/jobs/moe.toml --platform gb300-nvl72"},
      plan);
  Names names;
  for (const Subject& subject : subjects) {
    names.emplace_back(subject.name);
  }
  command.option("subject", options.subject, "", "What to plan").required().one_of(names);
  command.option("file", options.file, "FILE", "The scenario, or the job");
  for (std::size_t index = 0; index < plan_options.size(); ++index) {
    const PlanOption& option = plan_options[index];
    const std::string name = option.name;
    command.option(name == "--output" ? "-o," + name : name, options.values[index], option.value,
                   fmt::format("[{}] {}", option.subjects, option.help));
  }
  add_json_flag(command, options.json);
}

}  // namespace railyard
