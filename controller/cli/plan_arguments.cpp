#include "controller/cli/plan_arguments.hpp"

#include <fmt/core.h>

#include "controller/input/files/platform_file.hpp"
#include "controller/model/fabric/clos.hpp"

namespace railyard {
namespace {

using predict::Basis;

double read_share(const Value& value) {
  if (value.text.ends_with('%')) {
    return without_suffix(value, "%").as_number(0.1, 100) / 100;
  }
  return value.as_number(0.001, 1);
}

predict::Hardware read_link(const PlanArguments& options) {
  if (!options.link && !options.platform) {
    return {};
  }
  Names names;
  for (const predict::LinkKind& kind : predict::link_kinds) {
    names.emplace_back(kind.name);
  }
  const auto& kind =
      predict::link_kinds.at(options.link ? options.link.as_choice(names, "link") : 0);
  if (kind.name == std::string_view("nvlink")) {
    forbid({&options.platform, &options.domain, &options.scale_up_rate},
           "does not go with --link nvlink, which puts all ranks in one domain; name the link "
           "between domains, or leave one of them out");
  }
  return {.port_rate = {kind.rate, options.link ? Basis::published : Basis::assumed},
          .link = kind.name,
          .efficiency = {kind.efficiency},
          .latency = {kind.hop * predict::switches_on_path}};
}

}  // namespace

PlanOption::PlanOption(PlanArguments* plan, const char* name, const char* value,
                       const char* taken_by, const char* help)
    : Option(plan, name, value, fmt::format("[{}] {}", taken_by, help)),
      subjects(split(taken_by, ' ')) {
  plan->all.push_back(this);
}

const Option& PlanArguments::need(const Option& option, std::string_view example) const {
  if (!option) {
    throw InputError("`plan {0}` needs {1}; add it, as in {1} {2}", subject.text, option.key,
                     example);
  }
  return option;  // NOLINT(bugprone-return-const-ref-from-parameter): options are members.
}

void forbid(std::initializer_list<const Option*> options, std::string_view reason) {
  for (const Option* option : options) {
    if (*option) {
      throw InputError("{} {}", option->key, reason);
    }
  }
}

predict::Hardware read_hardware(const PlanArguments& options) {
  predict::Hardware hardware = read_link(options);
  const Value document = options.platform ? read_platform(options.platform, {}) : Value{};
  const Table platform(document, "a platform");
  Basis basis = Basis::given;
  if (const Value* figures = platform.find("figures")) {
    basis = figures->as_choice({"published", "preliminary"}, "kind of figures") == 0
                ? Basis::published
                : Basis::preliminary;
  }
  const auto read = [&](auto& figure, const Option& option, const char* key, auto parse) {
    if (option) {
      figure = {parse(option), Basis::given};
    } else if (const Value* own = platform.find(key)) {
      figure = {parse(*own), basis};
    }
  };
  const auto count = [](int most) {
    return [most](const Value& value) { return value.as_int(1, most); };
  };
  const auto rate = [](const Value& value) { return value.as_rate(); };
  const auto time = [](const Value& value) { return value.as_time(Seconds{60}); };
  read(hardware.rails, options.rails, "rails", count(max_rails));
  read(hardware.planes, options.planes, "planes", count(max_planes));
  read(hardware.port_rate, options.rate, "port_rate", rate);
  read(hardware.scale_up_rate, options.scale_up_rate, "scale_up_rate", rate);
  if (hardware.scale_up_rate.value > BitRate{}) {
    hardware.domain = hardware.rails;
  }
  read(hardware.domain, options.domain, "scale_up_domain", count(max_gpus));
  if (hardware.domain.value == 1) {
    forbid({&options.scale_up_rate, &options.scale_up_efficiency, &options.scale_up_latency},
           "needs a scale-up domain; add --domain, such as --domain 8");
  }
  read(hardware.oversubscription, options.oversubscription, "",
       [](const Value& value) { return without_suffix(value, ":1").as_number(1, 1000); });
  read(hardware.efficiency, options.efficiency, "", read_share);
  read(hardware.latency, options.latency, "", time);
  read(hardware.scale_up_efficiency, options.scale_up_efficiency, "", read_share);
  read(hardware.scale_up_latency, options.scale_up_latency, "", time);
  return hardware;
}

}  // namespace railyard
