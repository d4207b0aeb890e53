#include "controller/input/qos/sections.hpp"

#include <algorithm>

#include "common/lists.hpp"
#include "controller/input/qos/port_names.hpp"

namespace railyard::qos {
namespace {

bool has_body(const Line& line) {
  return !defined_type(line).empty() ||
         line.starts_any({"interface", "system qos", "mac access-list", "router", "route-map",
                          "control-plane", "system control-plane", "line"});
}

bool begins_section(const Line& whole) {
  const Line line = whole.from(is_negation(whole) ? 1 : 0);
  return has_body(line) ||
         line.starts_any({"qos map", "qos rewrite", "qos random-detect", "hardware", "platform",
                          "roce", "switchport default", "priority-flow-control all",
                          "priority-flow-control pause watchdog default",
                          "priority-flow-control pause watchdog action",
                          "priority-flow-control watchdog polling-interval",
                          "priority-flow-control watchdog counter-poll"});
}

std::vector<Section> group_lines(const std::vector<Line>& lines) {
  std::vector<Section> sections;
  bool open = false;
  for (Line line : lines) {
    line.words.erase(std::ranges::find_if(line.words,
                                          [](const std::string& word) {
                                            return word.starts_with('!') || word.starts_with('#');
                                          }),
                     line.words.end());
    // "exit" may leave only a class or a queue, but it does leave an interface that has no queue.
    if (line.starts_any({"exit", "end"})) {
      open = open && line.starts("exit") &&
             (!sections.back().head.starts("interface") ||
              std::ranges::any_of(sections.back().body, [](const Line& each) {
                return each.keyword(0).ends_with("tx-queue");
              }));
      continue;
    }
    if (line.words.empty()) {
      continue;
    }
    bool inside = false;
    if (open) {
      const auto& [head, body] = sections.back();
      const bool indented = (body.empty() ? line : body.front()).indent > head.indent;
      inside = indented ? line.indent > head.indent : !begins_section(line);
    }
    if (inside) {
      sections.back().body.push_back(std::move(line));
    } else {
      open = has_body(line);
      sections.push_back({std::move(line)});
    }
  }
  return sections;
}

/// Returns a head "interface NAME" for each interface that the line names.
std::vector<Line> interface_heads(const Line& line) {
  const Names list = line.from(line.keyword(1) == "range" ? 2 : 1).words;
  return transformed(expand_ports(line, join(list, "")), [&](const std::string& name) {
    return Line{line.place, line.indent, line.text, {"interface", name}, line.host};
  });
}

/// Applies "no" or "default" to the sections that `command` would begin.
void remove_sections(const Line& command, bool keeps_port, std::vector<Section>& sections) {
  if (command.starts("interface")) {
    std::set<std::string> keys;
    for (const Line& head : interface_heads(command)) {
      keys.insert(front_port_key(head.word(1)));
    }
    keys.erase("");
    const auto is_meant = [&](const Section& section) {
      return section.head.starts("interface") &&
             keys.contains(front_port_key(section.head.word(1)));
    };
    for (Section& section : sections) {
      section.body.resize(is_meant(section) ? 0 : section.body.size());
    }
    std::erase_if(sections,
                  [&](const Section& section) { return !keeps_port && is_meant(section); });
    return;
  }
  const std::string type = defined_type(command);
  std::erase_if(sections, [&](const Section& section) {
    return type.empty() ? command.starts("system qos") && section.head.starts("system qos")
                        : section.head.words.back() == command.words.back() &&
                              defined_type(section.head) == type;
  });
}

}  // namespace

std::string defined_type(const Line& head) {
  if (head.starts_any({"class-map", "policy-map"})) {
    const std::string type = head.keyword(1) == "type" ? head.keyword(2) : "qos";
    return head.keyword(0) + " " + (type == "quality-of-service" ? "qos" : type);
  }
  if (head.starts_any({"qos profile", "qos wred-policy", "qos scheduler-policy"})) {
    return head.keyword(1);
  }
  // Dell's maps have names, as in "qos map dscp-tc NAME", and EOS's do not.
  if (head.starts("qos map") && head.words.size() == 4 && head.keyword(2) != "traffic-class" &&
      head.word(2).find('-') != std::string::npos) {
    return head.keyword(2);
  }
  return head.starts_any({"ip access-list", "ipv6 access-list"}) ? "access-list" : "";
}

std::vector<Section> sections_of(const std::vector<Line>& lines, IsSetting& is_setting) {
  constexpr std::size_t most_expanded_lines = 1'000'000;
  std::vector<Section> sections;
  std::vector<Line> commands;  // The top-level commands about QoS that have no lines under them.
  std::size_t removals = 0;
  std::size_t expanded = 0;
  for (Section& section : group_lines(lines)) {
    const Line& head = section.head;
    if (head.starts("interface")) {
      for (Line& each : interface_heads(head)) {
        expanded += section.body.size() + 1;
        if (expanded > most_expanded_lines) {
          head.fail("the interfaces have more than {} lines", most_expanded_lines);
        }
        sections.push_back({std::move(each), section.body});
      }
    } else if (has_body(head)) {
      sections.push_back(std::move(section));
    } else if (is_negation(head) && has_body(head.from(1))) {
      check_removals(head.place, ++removals, sections.size());
      remove_sections(head.from(1), head.starts("default"), sections);
    } else if (concerns_qos(head) || head.has("roce") || head.has("switchport")) {
      commands.push_back(head);
    }
  }
  for (Line& command : apply_negations(commands, is_setting)) {
    sections.push_back({std::move(command)});
  }
  return sections;
}

}  // namespace railyard::qos
