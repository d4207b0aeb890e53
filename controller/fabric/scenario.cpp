#include "controller/fabric/scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace railyard {
namespace {

std::string describe_effect(const Fault& fault) {
  const std::string link = fault.links.empty() ? "" : to_string(fault.links.front());
  switch (fault.kind) {
    case FaultKind::rate:
      return fmt::format("{} at {:g} of its rate", link, fault.factor);
    case FaultKind::loss:
      return fmt::format("{} loses {:g}% of its packets", link, fault.percent);
    case FaultKind::delay:
      return fmt::format("{} delayed by {}{}", link, to_string(fault.time),
                         fault.jitter > Seconds{} ? " +/- " + to_string(fault.jitter) : "");
    case FaultKind::down:
      return link + " down";
    case FaultKind::swap:
      return fmt::format("cables of {} and {} swapped", link, to_string(fault.links.at(1)));
    case FaultKind::plane_down:
      return fmt::format("plane {} down", plane_name(fault.plane));
    case FaultKind::command:
      return fmt::format("command \"{}\"", join(fault.apply, " "));
  }
  return {};
}

}  // namespace

std::string collective_name(const Workload& workload) {
  return workload.script ? workload.script->kind : to_string(workload.call.collective);
}

std::string to_string(FailoverMode mode) {
  constexpr std::array names{"off", "on", "adaptive"};
  return names.at(static_cast<std::size_t>(mode));
}

std::string to_string(FaultKind kind) {
  constexpr std::array names{"rate", "loss", "delay", "down", "swap", "plane_down", "command"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string to_string(Direction direction) {
  constexpr std::array names{"both", "tx", "rx"};
  return names.at(static_cast<std::size_t>(direction));
}

std::string describe(const Fault& fault) {
  std::string text = describe_effect(fault);
  if (fault.direction != Direction::both) {
    text += fmt::format(" ({} only)", to_string(fault.direction));
  }
  if (fault.at_iteration) {
    text += fmt::format(" from iteration {}", *fault.at_iteration);
  }
  if (fault.for_iterations) {
    text += fmt::format(" for {} iteration{}", *fault.for_iterations,
                        *fault.for_iterations == 1 ? "" : "s");
  }
  if (fault.at) {
    text += " after " + to_string(*fault.at);
  }
  if (fault.duration) {
    text += " for " + to_string(*fault.duration);
  }
  return text;
}

bool is_transient(const Fault& fault) {
  return fault.at_iteration || fault.for_iterations || fault.at || fault.duration;
}

const Workload& workload_named(const Scenario& scenario, const std::string& name) {
  return *std::ranges::find(scenario.workloads, name, &Workload::name);
}

std::vector<std::vector<const Workload*>> stages_of(const Scenario& scenario, const Case& trial) {
  std::vector<std::vector<const Workload*>> stages;
  for (const auto& name : trial.workloads) {
    if (stages.empty() || !trial.together) {
      stages.emplace_back();
    }
    stages.back().push_back(&workload_named(scenario, name));
  }
  return stages;
}

}  // namespace railyard
