#include "controller/model/faults/fault.hpp"

#include <fmt/core.h>

#include <array>

#include "common/text.hpp"

namespace railyard {
namespace {

std::string describe_hashing(const Fault& fault) {
  std::vector<std::string> changes;
  if (fault.hash_ignores_ports) {
    changes.emplace_back("ignores ports");
  }
  if (fault.hash_seed) {
    changes.push_back(fmt::format("has seed {}", *fault.hash_seed));
  }
  return fmt::format("ECMP on {} {}", fault.node.empty() ? "every switch" : fault.node,
                     join(changes, " and "));
}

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
    case FaultKind::corrupt:
      return fmt::format("{} corrupts {:g}% of its frames", link, fault.percent);
    case FaultKind::blackhole:
      return link + " is a black hole";
    case FaultKind::flap:
      return fmt::format("{} flaps every {}", link, to_string(fault.period));
    case FaultKind::mtu:
      return fmt::format("{} at MTU {}", link, fault.size.count);
    case FaultKind::switch_down:
      return fault.node + " down";
    case FaultKind::config:
      return fmt::format("{} configured with \"{}\"", fault.node, join(fault.vtysh, "; "));
    case FaultKind::ecmp:
      return describe_hashing(fault);
    case FaultKind::background:
      return fmt::format("{} sends {} to {} every {}", to_string(fault.from), to_string(fault.size),
                         to_string(fault.to), to_string(fault.period));
    case FaultKind::straggler:
      return fmt::format("rank {} starts {} late", fault.rank, to_string(fault.time));
    case FaultKind::qos:
      return fmt::format("{} has the QoS profile {}", fault.node, fault.profile.value().name);
    case FaultKind::pause_storm:
      return link + " sends pause frames without end";
    case FaultKind::command:
      return fmt::format("command \"{}\"", join(fault.apply, " "));
  }
  return {};
}

}  // namespace

std::string to_string(FaultKind kind) {
  constexpr std::array names{"rate",       "loss",        "corrupt", "delay",      "down",
                             "blackhole",  "flap",        "mtu",     "swap",       "switch_down",
                             "plane_down", "config",      "ecmp",    "background", "straggler",
                             "qos",        "pause_storm", "command"};
  return names.at(static_cast<std::size_t>(kind));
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

bool degrades_cable(FaultKind kind) {
  return kind == FaultKind::rate || kind == FaultKind::loss || kind == FaultKind::corrupt ||
         kind == FaultKind::delay || kind == FaultKind::blackhole || kind == FaultKind::mtu ||
         kind == FaultKind::pause_storm;
}

}  // namespace railyard
