#include "controller/input/qos/switch_config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace railyard::qos {
namespace {

/// Returns what a section defines, such as "policy-map qos", "class-map queuing", "profile" or
/// "access-list". The result is empty for any other section.
std::string type_of(const Line& head) {
  if (head.starts_any({"class-map", "policy-map"})) {
    const std::string type = head.keyword(1) == "type" ? head.keyword(2) : "qos";
    return lower(head.word(0)) + " " + (type == "quality-of-service" ? "qos" : type);
  }
  if (head.starts("qos profile")) {
    return "profile";
  }
  return head.starts_any({"ip access-list", "ipv6 access-list"}) ? "access-list" : "";
}

std::string interface_name(const Line& head) {
  return join({head.words.begin() + 1, head.words.end()}, "");
}

bool is_front_port(const std::string& name) {
  const std::string letters = lower(name.substr(0, name.find_first_of("0123456789")));
  return !letters.empty() && name.find('.') == std::string::npos &&
         (std::string_view("ethernet").starts_with(letters) ||
          std::string_view("port-channel").starts_with(letters));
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

SwitchConfig::SwitchConfig(const std::vector<Line>& lines, Device& device)
    : device_(&device), sections_(sections_of(lines)) {
  for (const auto& [head, body] : sections_) {
    if (const std::string type = type_of(head); !type.empty()) {
      append(definitions_.try_emplace({type, head.words.back()}, Section{head}).first->second.body,
             body);
    }
  }
}

std::vector<Interface> SwitchConfig::interfaces() const {
  Names order;
  std::map<std::string, std::vector<Line>> bodies;
  for (const auto& [head, body] : sections_) {
    if (head.starts("interface") && is_front_port(interface_name(head))) {
      const auto [entry, is_new] = bodies.try_emplace(lower(interface_name(head)));
      append(entry->second, body);
      if (is_new) {
        order.push_back(interface_name(head));
      }
    }
  }
  std::vector<Interface> all;
  std::set<std::string> channels;
  for (const auto& name : order) {
    Interface port{name, bodies.at(lower(name))};
    bool shut = false;
    for (const Line& line : bodies.at(lower(name))) {
      shut = line.starts("shutdown") || (shut && !line.starts("no shutdown"));
      const auto channel = bodies.find("port-channel" + line.word(1));
      if (line.starts("channel-group") && channel != bodies.end()) {
        port.lines.insert(port.lines.begin(), channel->second.begin(), channel->second.end());
        channels.insert(channel->first);
      }
    }
    if (!shut) {
      all.push_back(std::move(port));
    }
  }
  std::erase_if(all, [&](const Interface& port) { return channels.contains(lower(port.name)); });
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
    if (action > 1 || action == entry.words.size()) {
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
        contains({"profile", "policy-map qos", "policy-map queuing", "policy-map network-qos"},
                 key.first)) {
      device_->skip(section.head.place.line, section.head.text + " (applied to no port)");
    }
  }
  for (const auto& [head, body] : sections_) {
    if (!type_of(head).empty() || read(head) ||
        (head.starts("interface") && is_front_port(interface_name(head)))) {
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

bool read_link(const Line& line, PortQos& port) {
  if (line.starts("speed")) {
    port.rate = port_speed(line.words.back());
  } else if (line.starts("mtu")) {
    port.mtu = line.number(1, "the MTU", 65535);
  } else if (line.starts_any({"no switchport", "switchport mode access"})) {
    port.may_be_tagged = port.may_be_tagged && line.starts("no") && line.words.size() > 2;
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
