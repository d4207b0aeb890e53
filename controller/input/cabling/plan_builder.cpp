#include "controller/input/cabling/plan_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace railyard {

std::string PlanBuilder::add_node(const std::string& name) {
  const std::string& known = nodes_.emplace(lower(name), name).first->second;
  plan_.nodes.insert(known);
  return known;
}

Port PlanBuilder::spelled(const Port& port) {
  const std::string node = add_node(port.node);
  return {node, ports_.emplace(Port{node, lower(port.name)}, port.name).first->second};
}

void PlanBuilder::add_cable(const Port& from, const Port& to, const Place& place) {
  for (const Port& end : {from, to}) {
    if (end.node.empty() || end.name.empty()) {
      fail_at(place,
              "the cable from {} to {} lacks a node or a port; name both at "
              "each end",
              in_quotes(to_string(from)), in_quotes(to_string(to)));
    }
    if (std::ranges::any_of(to_string(end), [](unsigned char letter) { return letter < ' '; })) {
      fail_at(place, "{} holds a line break, a tab or a terminal's code; remove it",
              in_quotes(to_string(end)));
    }
  }
  const Cable cable{spelled(from), spelled(to)};
  if (cable.a == cable.b) {
    fail_at(place, "both ends of the cable are {}; correct one", cable.a);
  }
  bool is_new = false;
  for (const Port& end : {cable.a, cable.b}) {
    const Port& wanted = far_end(cable, end);
    const auto [entry, added] = far_ends_.emplace(end, std::pair(wanted, place.line));
    if (const auto& [peer, line] = entry->second; peer != wanted) {
      fail_at(place,
              "{} is cabled to {}, and{} to {}; a port takes one cable, so "
              "correct one of them",
              end, wanted, line > 0 ? fmt::format(" on line {}", line) : "", peer);
    }
    is_new = added;
  }
  if (is_new) {
    plan_.cables.push_back(cable);
  }
}

void PlanBuilder::add_mac(const std::string& mac, const Port& port) {
  plan_.macs[lower(mac)] = spelled(port);
}

void PlanBuilder::warn(const Place& place, const std::string& problem) {
  plan_.warnings.push_back(to_string(place) + ": " + problem);
}

CablingPlan PlanBuilder::finish(const std::string& format, const std::string& file) && {
  std::erase_if(plan_.cables, [&](const Cable& cable) {
    const bool exempt = plan_.exempt.contains(cable.a) || plan_.exempt.contains(cable.b);
    if (exempt) {
      plan_.exempt.insert({cable.a, cable.b});
    }
    return exempt;
  });
  if (plan_.cables.empty()) {
    fail_at({file}, "read as {}, the plan has no cable; check that it is the right file", format);
  }
  plan_.format = format;
  return std::move(plan_);
}

std::optional<Port> split_port(std::string_view text) {
  const auto colon = text.find(':');
  if (colon == std::string_view::npos) {
    return std::nullopt;
  }
  return Port{std::string(trim(text.substr(0, colon))), std::string(trim(text.substr(colon + 1)))};
}

}  // namespace railyard
