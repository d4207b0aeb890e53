#include "controller/analysis/cabling/port_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/model/cabling/plan_names.hpp"

namespace railyard {
namespace {

/// A planned name that Linux or a switch could give is meant literally. Another name at that end of
/// the cable is then another port.
bool looks_like_interface(const std::string& name) {
  const std::string text = lower(name);
  return std::ranges::any_of(
      std::array{"en", "et", "swp", "ib", "xe-", "ge-", "gi", "te", "hu", "fo", "bond"},
      [&](const char* start) { return text.starts_with(start); });
}

/// Returns "swp" or "ethernet" for a switch's port, and otherwise nothing. No switch has both
/// kinds.
std::string switch_style(const std::string& name) {
  const std::string text = lower(name);
  return text.starts_with("swp") ? "swp" : text.starts_with("ethernet") ? "ethernet" : "";
}

std::string digits_of(std::string name) {
  std::erase_if(name, [](char letter) { return letter < '0' || letter > '9'; });
  return name;
}

class LabelMatcher {
 public:
  LabelMatcher(const CablingPlan& plan, const Lldp& lldp) : names_(plan) {
    std::set<std::string> in_use;
    std::map<std::string, std::set<std::string>> styles;
    for (const auto& [port, seen] : lldp.neighbours) {
      for (const Port& end : {port, seen}) {
        in_use.insert(end.name);
        taken_.insert(end);
        styles[end.node].insert(switch_style(end.name));
      }
    }
    for (const Cable& cable : plan.cables) {
      for (const Port& port : {cable.a, cable.b}) {
        const std::string style = switch_style(port.name);
        const bool in_other_style = !style.empty() && !styles[port.node].contains(style) &&
                                    styles[port.node].contains(style == "swp" ? "ethernet" : "swp");
        // A name with a space is a label even if one node's port description repeats it.
        if (in_other_style ||
            (!looks_like_interface(port.name) &&
             (!in_use.contains(port.name) || port.name.find(' ') != std::string::npos))) {
          labels_[port.node].push_back(port);
        }
      }
    }
    for (const auto& [port, seen] : lldp.neighbours) {
      match_cable(port, seen);
    }
    for (const auto& [port, seen] : lldp.neighbours) {
      match_stray(port);
      match_stray(seen);
    }
  }

  [[nodiscard]] Port label_of(const Port& port) const { return value_or(matched_, port, port); }

  [[nodiscard]] std::vector<Finding> notes() const {
    Names pairs;
    Names doubts;
    std::set<std::string> nodes;
    Finding doubtful{
        .kind = FindingKind::unchecked,
        .summary = "some ports have another label than their number or the other nodes suggest",
        .remedy = "look for swapped cables there"};
    for (const auto& [port, label] : matched_) {
      nodes.insert(port.node);
      add_once(pairs, fmt::format("{} is {}", in_quotes(label.name), port.name));
      if (is_unusual(port, label)) {
        doubts.push_back(
            fmt::format("on {}, {} is {}", port.node, in_quotes(label.name), port.name));
        add_once(doubtful.nodes, port.node);
        doubtful.links.push_back({label, *names_.peer(label)});
      }
    }
    constexpr std::size_t most_examples = 4;
    std::vector<Finding> all;
    if (!pairs.empty()) {
      all.push_back({.kind = FindingKind::unchecked,
                     .nodes = {nodes.begin(), nodes.end()},
                     .summary = "the plan's port names are not LLDP's, so those ports are matched "
                                "by the nodes that their cables join",
                     .evidence = "LLDP: " + join(abridged(pairs, most_examples), ", "),
                     .remedy = "to check which of a node's ports each cable is in, write LLDP's "
                               "names in the plan"});
    }
    if (!doubts.empty()) {
      doubtful.evidence = "LLDP: " + join(abridged(doubts, most_examples), "; ");
      all.push_back(doubtful);
    }
    return all;
  }

 private:
  /// Returns the labels that no sighting has yet, if the port may stand for one of them.
  [[nodiscard]] std::vector<Port> free_labels(const Port& port) const {
    if (matched_.contains(port) || names_.port(port.node, port.name) ||
        names_.names_ports_like(port.node, port.name)) {
      return {};
    }
    std::vector<Port> labels = value_or(labels_, port.node);
    std::erase_if(labels, [&](const Port& label) { return taken_.contains(label); });
    return labels;
  }

  [[nodiscard]] int votes(const Port& port, const Port& label) const {
    return value_or(votes_, {port.name, label.name});
  }

  /// Returns true if other nodes give this port's name to another label at least as often, or if
  /// it is a switch's port and another label has its number.
  [[nodiscard]] bool is_unusual(const Port& port, const Port& label) const {
    const std::string number = switch_style(port.name).empty() ? "none" : digits_of(port.name);
    return std::ranges::any_of(labels_.at(port.node), [&](const Port& other) {
      return other != label && (digits_of(other.name) == number ||
                                votes(port, other) >= std::max(1, votes(port, label)));
    });
  }

  void pair(const Port& port, const Port& label) {
    matched_[port] = label;
    taken_.insert(label);
    ++votes_[{port.name, label.name}];
  }

  /// Matches the ends of a cable that joins the nodes that the plan wants it to.
  void match_cable(const Port& one, const Port& other) {
    for (const auto& [near, far] : {std::pair(one, other), std::pair(other, one)}) {
      const std::vector<Port> far_labels = free_labels(far);
      for (const Port& label : free_labels(near)) {
        const Port& planned = *names_.peer(label);
        const bool both_are_labels = std::ranges::count(far_labels, planned) > 0;
        if (both_are_labels) {
          pair(far, planned);
        }
        if (label_of(far) == planned) {
          pair(near, label);
          break;
        }
      }
    }
  }

  /// Matches an end of a cable that leads elsewhere, so that it can be told where to go. It gets
  /// the label that its name has on other nodes, or else the only one that is left.
  void match_stray(const Port& port) {
    const std::vector<Port> labels = free_labels(port);
    if (labels.empty() || is_management_port(port.name)) {
      return;
    }
    const Port& likeliest =
        *std::ranges::max_element(labels, {}, [&](const Port& each) { return votes(port, each); });
    if (votes(port, likeliest) > 0 || labels.size() == 1) {
      pair(port, likeliest);
    }
  }

  PlanNames names_;
  std::map<std::string, std::vector<Port>> labels_;  ///< Each node's ports that have labels.
  std::map<Port, Port> matched_;                     ///< The label of each of LLDP's ports.
  std::set<Port> taken_;
  /// For a name and a label, the number of nodes on which they are the same port.
  std::map<std::pair<std::string, std::string>, int> votes_;
};

}  // namespace

void match_port_labels(const CablingPlan& plan, Sightings& sightings) {
  const LabelMatcher matcher(plan, sightings.lldp);
  for (auto& [port, seen] : sightings.lldp.neighbours) {
    port = matcher.label_of(port);
    seen = matcher.label_of(seen);
  }
  append(sightings.notes, matcher.notes());
}

}  // namespace railyard
