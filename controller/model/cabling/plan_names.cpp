#include "controller/model/cabling/plan_names.hpp"

#include <algorithm>
#include <cctype>

#include "common/text.hpp"

namespace railyard {
namespace {

constexpr std::string_view digits = "0123456789";

/// Reduces a node's name to a form for comparing. It drops the "(SERIAL)" that NX-OS appends, and
/// turns underscores into hyphens, because a plan may have them where a host name cannot.
std::string folded(std::string_view name) {
  std::string text = lower(trim(name.substr(0, name.find('('))));
  std::ranges::replace(text, '_', '-');
  return text;
}

std::string first_label(const std::string& name) { return name.substr(0, name.find('.')); }

/// "ge" and "gi" both abbreviate "gigabitethernet".
bool abbreviates(std::string_view brief, std::string_view full) {
  if (!full.starts_with(brief.substr(0, 1))) {
    return false;
  }
  for (const char letter : full) {
    brief.remove_prefix(brief.starts_with(letter) ? 1 : 0);
  }
  return brief.empty();
}

/// Tries the tests in turn, from the strictest, until some item passes one. Returns that item, or
/// null if several pass that test or no item passes any.
template <typename Item, typename... Tests>
const Item* best_fit(const std::vector<Item>& items, Tests... tests) {
  const Item* found = nullptr;
  const auto fits_any = [&](const auto& test) {
    const auto count = std::ranges::count_if(items, test);
    found = count == 1 ? &*std::ranges::find_if(items, test) : nullptr;
    return count > 0;
  };
  return (fits_any(tests) || ...) ? found : nullptr;
}

}  // namespace

PlanNames::PlanNames(const CablingPlan& plan) : prefix_(folded(plan.node_prefix)) {
  for (const std::string& name : plan.nodes) {
    nodes_.emplace(first_label(folded(name)), name);
  }
  for (const Cable& cable : plan.cables) {
    peers_[cable.a] = cable.b;
    peers_[cable.b] = cable.a;
    ports_[cable.a.node].push_back(parse(cable.a.name));
    ports_[cable.b.node].push_back(parse(cable.b.name));
  }
  for (const Port& port : plan.exempt) {
    ports_[port.node].push_back(parse(port.name));
  }
}

std::optional<std::string> PlanNames::node(std::string_view name) const {
  const std::string given = folded(name);
  Names candidates;
  for (auto [entry, end] = nodes_.equal_range(first_label(given)); entry != end; ++entry) {
    candidates.push_back(entry->second);
  }
  if (candidates.empty() && !prefix_.empty() && given.starts_with(prefix_)) {
    return node(given.substr(prefix_.size()));
  }
  const std::string* found = best_fit(
      candidates, [&](const std::string& known) { return known == name; },
      [&](const std::string& known) { return folded(known) == given; },
      [&](const std::string& known) {
        return given.starts_with(folded(known) + ".") || folded(known).starts_with(given + ".");
      });
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

PlanNames::PortName PlanNames::parse(std::string_view name) {
  std::string text = lower(trim(name));
  if (text.ends_with(".0")) {  // Junos advertises a port's first logical unit.
    text.resize(text.size() - 2);
  }
  // The speed in "100GE1/0/1" belongs to the type.
  const auto after_speed = std::min(text.find_first_not_of(digits), text.size());
  const auto start =
      std::min(text.find_first_of(digits, text.compare(after_speed, 1, "g") == 0 ? after_speed : 0),
               text.size());
  PortName parsed{std::string(name), text.substr(0, start)};
  std::erase_if(parsed.type, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  const auto is_digit = [&](std::size_t at) {
    return at < text.size() && digits.find(text[at]) != std::string_view::npos;
  };
  bool in_number = false;
  for (std::size_t i = start; i < text.size(); ++i) {
    if (text[i] != '0' || in_number || !is_digit(i + 1)) {
      parsed.number += text[i] == '-' || text[i] == '_' ? '/' : text[i];
      in_number = is_digit(i);
    }
  }
  return parsed;
}

bool PlanNames::same_type(const PortName& a, const PortName& b) {
  // SONiC has both a management port eth0 and a front port Ethernet0.
  return a.type == b.type || (a.name != "eth0" && b.name != "eth0" &&
                              (abbreviates(a.type, b.type) || abbreviates(b.type, a.type)));
}

std::optional<Port> PlanNames::port(const std::string& node, std::string_view name) const {
  const auto ports = ports_.find(node);
  if (ports == ports_.end() || name.empty()) {
    return std::nullopt;
  }
  const PortName given = parse(name);
  const PortName* found = best_fit(
      ports->second, [&](const PortName& known) { return known.name == name; },
      [&](const PortName& known) {
        return known.type == given.type && known.number == given.number;
      },
      [&](const PortName& known) {
        return !given.number.empty() && known.number == given.number && same_type(known, given);
      });
  return found != nullptr ? std::optional(Port{node, found->name}) : std::nullopt;
}

bool PlanNames::names_ports_like(const std::string& node, std::string_view name) const {
  const auto ports = ports_.find(node);
  const PortName given = parse(name);
  return ports != ports_.end() && std::ranges::any_of(ports->second, [&](const PortName& known) {
           return known.type.empty() == given.type.empty() && same_type(known, given);
         });
}

const Port* PlanNames::peer(const Port& port) const {
  const auto found = peers_.find(port);
  return found != peers_.end() ? &found->second : nullptr;
}

bool is_management_port(std::string_view name) {
  const std::string text = lower(name);
  const Names starts{"mgmt", "management", "meth", "oob", "ilo", "idrac", "bmc", "ipmi"};
  return name == "eth0" || contains({"ma0", "ma1", "me0", "em0", "fxp0", "vme", "eno1"}, text) ||
         std::ranges::any_of(starts, [&](const auto& start) { return text.starts_with(start); });
}

}  // namespace railyard
