#include "controller/input/qos/switch_config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/input/qos/port_names.hpp"

namespace railyard::qos {
namespace {

bool is_front_port(const Line& head) {
  return head.starts("interface") && !front_port_key(head.word(1)).empty();
}

template <std::size_t Count>
std::bitset<Count> bits_of(const std::vector<int>& numbers) {
  std::bitset<Count> bits;
  for (const int number : numbers) {
    bits.set(number);
  }
  return bits;
}

/// Returns the DSCPs of the RoCE packets that an access list's entry matches. Returns nothing if
/// the match depends on more than the DSCP, for example on addresses.
std::optional<std::bitset<dscp_count>> entry_dscps(const Line& entry, std::size_t protocol) {
  if (!contains({"ip", "ipv6", "udp"}, entry.keyword(protocol))) {
    return 0;
  }
  std::bitset<dscp_count> dscps = ~0ULL;
  for (std::size_t i = protocol + 1; i < entry.words.size(); ++i) {
    if (entry.keyword(i) == "dscp") {
      dscps = bits_of<dscp_count>({entry.number(++i, "a DSCP", dscp_count - 1)});
    } else if (entry.keyword(i) == "eq") {
      if (entry.word(++i) != "4791") {
        return 0;
      }
    } else if (entry.keyword(i) != "any") {
      return std::nullopt;
    }
  }
  return dscps;
}

}  // namespace

SwitchConfig::SwitchConfig(const std::vector<Line>& lines, Device& device, IsSetting& is_setting)
    : device_(&device), is_setting_(&is_setting), sections_(sections_of(lines, is_setting)) {
  Section* system = nullptr;
  for (Section& section : sections_) {
    auto& [head, body] = section;
    if (const std::string type = defined_type(head); !type.empty()) {
      append(definitions_.try_emplace({type, head.words.back()}, Section{head}).first->second.body,
             body);
    } else if (head.starts("system qos") && system == nullptr) {
      system = &section;
    } else if (head.starts("system qos")) {
      append(system->body, std::exchange(body, {}));
    }
  }
  for (auto& [key, section] : definitions_) {
    section.body = apply_negations(section.body, is_setting);
  }
  if (system != nullptr) {
    system->body = apply_negations(system->body, is_setting);
  }
  check_interfaces();
}

void SwitchConfig::check_interfaces() const {
  const bool has_ports = std::ranges::any_of(sections_, is_front_port, &Section::head);
  std::map<std::string, int> first_lines;
  for (const auto& [head, body] : sections_) {
    if (!head.starts("interface") || std::ranges::none_of(body, concerns_qos)) {
      continue;
    }
    const std::string name = head.keyword(1);
    const bool is_logical = name.find('.') != std::string::npos ||
                            contains({"vl", "vx", "lo", "ma", "mg", "tu", "nv"}, name.substr(0, 2));
    if (!has_ports && !is_logical) {
      fail_at(head.place,
              "{} is no port of EOS, NX-OS or Dell Enterprise SONiC, so this seems to be another "
              "vendor's configuration, which is not read; write its settings as a Railyard profile",
              in_quotes(head.word(1)));
    }
    if (first_lines.try_emplace(head.text, head.place.line).first->second != head.place.line &&
        head.host.empty()) {
      device_->assume(
          "an interface that the file configures twice is on one switch; if there are several, "
          "begin each with its hostname");
    }
  }
}

std::vector<Interface> SwitchConfig::interfaces() const {
  Names order;
  std::map<std::string, std::vector<Line>> bodies;
  for (const auto& [head, body] : sections_) {
    if (is_front_port(head)) {
      const auto [entry, is_new] = bodies.try_emplace(front_port_key(head.word(1)));
      append(entry->second, body);
      if (is_new) {
        order.push_back(head.word(1));
      }
    }
  }
  for (auto& [key, body] : bodies) {
    body = apply_negations(body, *is_setting_);
  }
  std::vector<Interface> all;
  std::set<std::string> channels;
  for (const auto& name : order) {
    Interface port{name, bodies.at(front_port_key(name))};
    bool shut = false;
    for (const Line& line : bodies.at(front_port_key(name))) {
      shut = line.starts("shutdown") || (shut && !line.starts("no shutdown"));
      const auto channel = bodies.find(front_port_key("po" + line.word(1)));
      if (line.starts("channel-group") && channel != bodies.end()) {
        port.lines.insert(port.lines.begin(), channel->second.begin(), channel->second.end());
        channels.insert(channel->first);
      }
    }
    if (!shut) {
      all.push_back(std::move(port));
    }
  }
  std::erase_if(
      all, [&](const Interface& port) { return channels.contains(front_port_key(port.name)); });
  if (all.empty() && !order.empty()) {
    fail_at({device_->file}, "every port is shut down; give the configuration of a switch in use");
  }
  return all;
}

const Section* SwitchConfig::find(const std::string& type, const std::string& name) const {
  const auto found = definitions_.find({type, name});
  return found == definitions_.end() ? nullptr : &found->second;
}

const Section* SwitchConfig::use(const std::string& type, const std::string& name) {
  const Section* section = find(type, name);
  if (section == nullptr) {
    device_->miss(type.substr(0, type.find(' ')) + " " + name);
  }
  used_.insert(section);
  return section;
}

Names SwitchConfig::names(const std::string& type) const {
  Names all;
  for (const auto& [key, section] : definitions_) {
    if (key.first == type) {
      all.push_back(key.second);
    }
  }
  return all;
}

std::bitset<dscp_count> SwitchConfig::permitted(const std::string& access_list) {
  std::bitset<dscp_count> permits;
  std::bitset<dscp_count> decided;
  const Section* list = use("access-list", access_list);
  if (list == nullptr) {
    return permits;
  }
  for (const Line& entry : list->body) {
    const std::size_t action = std::min(entry.find("permit"), entry.find("deny"));
    if (action > 1 || is_negation(entry) || action == entry.words.size()) {
      continue;
    }
    if (const auto dscps = entry_dscps(entry, action + 1)) {
      permits |= entry.has("permit") ? *dscps & ~decided : 0;
      decided |= *dscps;
    } else {
      skip(*device_, entry);
      device_->assume("RoCE does not match access-list entries that name addresses");
    }
  }
  return permits;
}

std::optional<Rule> SwitchConfig::match(const Line& line) {
  const std::size_t end = line.words.size();
  Rule rule;
  if (line.has("access-group") && !line.has("mac") && !line.has("not")) {
    rule.dscps = permitted(line.words.back());
  } else if (line.has("dscp") && !line.has("ecn")) {
    rule.dscps = bits_of<dscp_count>(line.numbers(line.find("dscp") + 1, end, "a DSCP", 63));
    rule.dscps ^= line.has("not") ? ~0ULL : 0;
  } else if (line.starts("match cos")) {
    rule.pcps = bits_of<untagged + 1>(line.numbers(2, end, "a CoS", 7));
  } else if (line.starts("match precedence") && line.word(2).find_first_of("01234567") == 0) {
    rule.dscps = 0;
    for (const int precedence : line.numbers(2, end, "a precedence", 7)) {
      rule.dscps |= 0xffULL << (precedence * 8);
    }
  } else {
    skip(*device_, line);
    return std::nullopt;
  }
  return rule;
}

std::vector<Rule> SwitchConfig::matches(const std::string& class_map) {
  if (class_map == "class-default") {
    return {Rule{}};
  }
  std::vector<Rule> any;
  const Section* map = use("class-map qos", class_map);
  if (map == nullptr) {
    return any;
  }
  Rule all;
  for (const Line& line : map->body) {
    if (line.starts("match")) {
      any.push_back(match(line).value_or(Rule{.dscps = 0}));
      all.dscps &= any.back().dscps;
      all.pcps &= any.back().pcps;
    }
  }
  return map->head.has("match-any") || any.empty() ? any : std::vector{all};
}

std::vector<Rule> SwitchConfig::rules(const std::string& policy) {
  std::vector<Rule> rules;
  std::size_t first_of_class = 0;
  const Section* map = use("policy-map qos", policy);
  if (map == nullptr) {
    return rules;
  }
  for (const Line& line : map->body) {
    if (line.starts("class")) {
      first_of_class = rules.size();
      for (Rule& rule : matches(line.words.back())) {
        rule.name = fmt::format("class {} of policy-map {}", line.words.back(), policy);
        rules.push_back(rule);
      }
    } else if (line.starts_any({"set qos-group", "set traffic-class"})) {
      const int traffic_class = line.number(2, line.word(1), 7);
      for (std::size_t i = first_of_class; i < rules.size(); ++i) {
        rules[i].traffic_class = traffic_class;
      }
    } else if (!line.starts("description")) {
      skip(*device_, line);
    }
  }
  // The default class is tried last, wherever it is written.
  const auto is_default = [](const Rule& rule) {
    return rule.name.starts_with("class class-default ");
  };
  if (const auto found = std::ranges::find_if(rules, is_default); found != rules.end()) {
    std::rotate(found, found + 1, rules.end());
  }
  return rules;
}

void SwitchConfig::skip_rest(const std::function<bool(const Line&)>& read) {
  for (const auto& [key, section] : definitions_) {
    if (!used_.contains(&section) &&
        contains({"profile", "policy-map qos", "policy-map queuing", "policy-map network-qos",
                  "dscp-tc", "wred-policy", "scheduler-policy"},
                 key.first)) {
      device_->skip(section.head.place.line, section.head.text + " (applied to no port)");
    }
  }
  for (const auto& [head, body] : sections_) {
    if (!defined_type(head).empty() || read(head) || is_front_port(head)) {
      continue;
    }
    if (concerns_qos(head)) {
      skip(*device_, head);
    }
    for (const Line& line : body) {
      if (concerns_qos(line) && !read(line) && !head.has("control-plane")) {
        skip(*device_, line);
      }
    }
  }
}

bool is_link_setting(const Line& line) {
  return line.starts("no shutdown") || (line.starts("no switchport") && line.words.size() == 2);
}

bool read_link(const Line& line, PortQos& port) {
  if (line.starts("speed")) {
    port.rate = port_speed(line.words.back());
  } else if (line.starts("mtu")) {
    port.mtu = line.number(1, "the MTU", 65535);
  } else if ((line.starts("no switchport") && line.words.size() == 2) ||
             line.starts("switchport mode access")) {
    port.may_be_tagged = false;
  } else if (line.starts("switchport mode trunk")) {
    port.may_be_tagged = true;
  } else {
    return false;
  }
  return true;
}

bool read_wred(const Line& line, std::string_view chance, const PortQos& port, Queue& queue,
               Device& device) {
  const std::string unit = lower(line.word(line.find("minimum-threshold") + 2));
  if (unit == "segments" || unit == "packets") {
    device.assume(fmt::format("thresholds in {} count cells of 208 bytes", unit));
  } else if (!port.rate && (unit.ends_with("seconds") || unit == "us" || unit == "ms")) {
    device.assume("thresholds that are times count at 100 Gb/s, on ports without a speed");
  }
  const BitRate rate = port.rate.value_or(100_Gbps);
  queue.ecn.state(checked_wred(
      line.place,
      {line.size_after("minimum-threshold", rate), line.size_after("maximum-threshold", rate),
       line.has(chance) ? line.number_after(chance, 100) / 100.0 : 1}));
  return !line.has("weight") || line.word(line.find("weight") + 1) == "0";
}

}  // namespace railyard::qos
