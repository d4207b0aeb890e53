// Reads the running-config of a Cisco NX-OS switch, such as a Nexus 9000. What NX-OS calls a
// qos-group is a traffic class in a Device, and uses the queue of the same number.
#include <algorithm>

#include "controller/input/qos/switch_config.hpp"
#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {
namespace {

/// The names of the policies in force, by kind: "qos", "network-qos", "input" or "output".
using Policies = std::map<std::string, std::string>;

bool read_service_policy(const Line& line, Policies& policies) {
  const std::string& name = line.word(line.words.size() - (line.has("no-stats") ? 2 : 1));
  if (line.starts("service-policy type network-qos")) {
    policies["network-qos"] = name;
  } else if (line.starts("service-policy type queuing")) {
    policies[line.keyword(3)] = name;
  } else if (line.starts_any({"service-policy type qos input", "service-policy input"})) {
    policies["qos"] = name;
  } else {
    return false;
  }
  return true;
}

void read_pause_buffer(const Line& line, Thresholds& thresholds) {
  const Bytes size = line.size_after("buffer-size", {});
  const Bytes xoff = line.size_after("pause-threshold", {});
  thresholds = {xoff, line.size_after("resume-threshold", {}), size - std::min(size, xoff)};
}

class NxosReader {
 public:
  NxosReader(const std::vector<Line>& lines, Device& device)
      : device_(device), config_(lines, device, is_link_setting) {}

  void read() {
    for (const auto& [head, body] : config_.sections()) {
      read_watchdog(head);
      for (const Line& line : body) {
        if (head.starts("system qos") && !read_service_policy(line, system_)) {
          read_watchdog(line);
        }
      }
    }
    std::vector<Interface> interfaces = config_.interfaces();
    if (interfaces.empty()) {
      interfaces = {stand_in()};
    }
    for (const Interface& interface : interfaces) {
      device_.add_port(interface.name, read_port(interface.lines));
    }
    config_.skip_rest([&](const Line& line) {
      Policies ignored;
      return line.starts("system qos") || read_watchdog(line) ||
             (read_service_policy(line, ignored) &&
              system_[ignored.begin()->first] == ignored.begin()->second);
    });
  }

 private:
  Interface stand_in() {
    device_.assume("the file has no ports, so they are taken to have PFC on and its qos policy");
    Interface port{"all ports", {make_line({}, "priority-flow-control mode on")}};
    if (const Names policies = config_.names("policy-map qos"); policies.size() == 1) {
      port.lines.push_back(make_line({}, "service-policy type qos input " + policies[0]));
    }
    return port;
  }

  bool read_watchdog(const Line& line) {
    if (line.starts("priority-flow-control watch-dog-interval")) {
      watchdog_on_ = !line.has("off");
    } else if (line.starts("priority-flow-control watch-dog interval")) {
      interval_.state(line.number(3, "the interval", 10'000));
    } else if (line.starts("priority-flow-control watch-dog shutdown-multiplier")) {
      multiplier_ = line.number(3, "the multiplier", 100);
    } else {
      return false;
    }
    return true;
  }

  /// Returns the qos-group that a class matches. Built-in classes, such as c-out-8q-q3 and
  /// c-8q-nq-default, have no class map in the file, but their names give the group.
  std::optional<int> qos_group(const std::string& type, const std::string& name) {
    if (const Section* map = config_.find("class-map " + type, name)) {
      for (const Line& line : map->body) {
        if (line.starts("match qos-group")) {
          return line.number(2, "a qos-group", 7);
        }
      }
    }
    if (name == "class-default" || (name.starts_with("c-") && name.ends_with("-default"))) {
      return 0;
    }
    if (name.starts_with("c-") && name[name.size() - 2] == 'q' && name.back() >= '0' &&
        name.back() <= '7') {
      return name.back() - '0';
    }
    return std::nullopt;
  }

  /// Calls `read` with each line of the policy and its qos-group. A line for which `read` returns
  /// false is recorded as unmodelled.
  void read_policy(const std::string& type, const std::string& name,
                   const std::function<bool(const Line&, int)>& read) {
    const std::string kind = "policy-map " + type;
    if (name.empty()) {
      return;
    }
    if (config_.find(kind, name) == nullptr && name.find("default-") != std::string::npos) {
      device_.assume("the built-in policy " + name + " is taken to be the default one");
      return;
    }
    const Section* policy = config_.use(kind, name);
    if (policy == nullptr) {
      return;
    }
    std::optional<int> group;
    for (const Line& line : policy->body) {
      if (line.starts("class")) {
        group = qos_group(type, line.words.back());
      }
      if (!group || !(line.starts_any({"class", "description"}) || read(line, *group))) {
        skip(device_, line);
      }
    }
  }

  bool read_queue(const Line& line, Queue& queue, const PortQos& port) {
    if (line.starts("priority")) {
      queue.share.state({.strict = true});
    } else if (line.starts_any({"bandwidth percent", "bandwidth remaining percent"})) {
      queue.share.state(
          {!queue.share.assumed && queue.share.value.strict, line.number_after("percent", 100)});
    } else if (line.starts("random-detect minimum-threshold") && line.has("ecn")) {
      return read_wred(line, "drop-probability", port, queue, device_);
    } else {
      queue.drops_early |= line.starts("random-detect minimum-threshold");
      return false;
    }
    return true;
  }

  /// Returns the priorities of the no-drop classes.
  std::set<int> read_pauses(Policies& policies, PortQos& port) {
    std::map<int, int> no_drop;
    read_policy("network-qos", policies["network-qos"], [&](const Line& line, int group) {
      if (line.starts("pause")) {
        const std::size_t list = line.find("pfc-cos") + 1;
        no_drop[group] = line.has("pfc-cos") ? line.numbers(list, list + 1, "a CoS", 7)[0] : group;
        if (line.has("buffer-size")) {
          read_pause_buffer(line, port.classes.at(group).thresholds);
        }
      }
      return line.starts_any({"pause", "mtu"});
    });
    read_policy("queuing", policies["input"], [&](const Line& line, int group) {
      if (line.starts("pause buffer-size")) {
        read_pause_buffer(line, port.classes.at(group).thresholds);
      }
      return line.starts("pause buffer-size");
    });
    std::set<int> priorities;
    for (const auto& [group, priority] : no_drop) {
      priorities.insert(priority);
    }
    for (int group = 0; group < priority_count; ++group) {
      // A drop class stays lossy even where another class pauses the CoS of its number.
      const int unpaused = priorities.contains(group) ? group + priority_count : group;
      port.classes.at(group).priority = no_drop.contains(group) ? no_drop[group] : unpaused;
    }
    return priorities;
  }

  PortQos read_port(const std::vector<Line>& lines) {
    PortQos port;
    port.trust.value = Trust::none;
    Policies policies = system_;
    std::string mode = "auto";
    bool watched = false;
    bool has_own_qos = false;
    for (const Line& line : lines) {
      if (line.starts("priority-flow-control mode")) {
        mode = line.keyword(2);
        has_own_qos = true;
      } else if (line.starts("priority-flow-control watch-dog-interval")) {
        watched = !line.has("off");
      } else if (read_service_policy(line, policies)) {
        has_own_qos = true;
      } else if (!read_link(line, port) && concerns_qos(line)) {
        skip(device_, line);
      }
    }
    if (!policies["qos"].empty()) {
      port.rules = config_.rules(policies["qos"]);
    }
    for (int group = 0; group < priority_count; ++group) {
      port.classes.at(group).queue.state(group);
      port.queues.at(group).share.value = {group == 7, group == 0 ? 100 : 0};
    }
    port.ecn_is_common = !has_own_qos;
    read_policy("queuing", policies["output"], [&](const Line& line, int group) {
      return read_queue(line, port.queues.at(group), port);
    });
    const std::set<int> no_drop = read_pauses(policies, port);
    if (mode == "on" && !no_drop.empty()) {
      port.pfc.state(no_drop);
    } else if (mode == "on") {
      port.pfc_obstacle = "PFC has no class: no network-qos policy under \"system qos\" pauses one";
    } else if (!no_drop.empty() && has_own_qos) {
      port.pfc_obstacle = mode == "off" ? "PFC is off by \"priority-flow-control mode off\""
                                        : "PFC is off unless DCBX negotiates it (mode auto)";
    }
    if (watched && watchdog_on_ && interval_.value * multiplier_ > 0) {
      port.watchdog = {Seconds{interval_.value * multiplier_ / 1e3}, interval_.assumed};
    }
    return port;
  }

  Device& device_;
  SwitchConfig config_;
  Policies system_;
  bool watchdog_on_ = false;
  Setting<int> interval_{100};  ///< In milliseconds.
  int multiplier_ = 1;
};

bool is_nxos(const Line& line) {
  return line.starts_any({"policy-map type network-qos", "policy-map type queuing", "system qos",
                          "set qos-group", "priority-flow-control mode",
                          "priority-flow-control watch-dog-interval", "boot nxos", "feature",
                          "!Command: show running-config"});
}

bool is_only_nxos(const Line& line) {
  return line.starts_any({"policy-map type network-qos", "service-policy type network-qos",
                          "priority-flow-control watch-dog-interval", "boot nxos"});
}

Match recognise_nxos(const Source& source) {
  const auto lines = source.count(is_nxos);
  return {lines > 0 ? Sign::keywords : Sign::none, lines, source.first(is_only_nxos)};
}

void read_nxos(const Source& source, Device& device) { NxosReader(source.lines, device).read(); }

}  // namespace

template <>
Vendor declare_vendor<VendorId::nxos>() {
  return {"Cisco NX-OS", "an {} running-config", "{} configuration", recognise_nxos, read_nxos};
}

}  // namespace railyard::qos
