// Reads the running-configuration of Dell Enterprise SONiC, as its command line `sonic-cli` prints
// it. It has the same maps and policies as SONiC's config_db.json, in a syntax like Cisco's.
#include <algorithm>

#include "common/lists.hpp"
#include "controller/input/qos/switch_config.hpp"
#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {
namespace {

/// The settings that "roce enable" gives every port. The thresholds differ between platforms; these
/// are the example of the feature's design document.
PortQos dell_roce_defaults() {
  PortQos port;
  port.by_dscp.fill({0});
  port.by_dscp[24].value = port.by_dscp[26].value = 3;
  port.by_dscp[4].value = 4;
  port.by_dscp[48].value = 6;
  port.pfc.value = {3, 4};
  for (const int queue : {0, 3, 4}) {
    port.queues.at(queue).share.value.weight = 50;
  }
  port.queues[6].share.value.strict = true;
  port.queues[3].ecn.value = port.queues[4].ecn.value = Wred{{1'048'000}, {2'097'000}, 0.05};
  return port;
}

bool is_dell_setting(const Line& line) {
  return is_link_setting(line) || line.starts("no priority-flow-control priority");
}

class DellReader {
 public:
  DellReader(const std::vector<Line>& lines, Device& device)
      : device_(device), config_(lines, device, is_dell_setting) {}

  void read() {
    std::vector<Interface> interfaces = config_.interfaces();
    // Once "roce enable" has run, the switch prints its settings under each port that has them.
    const bool written_out = std::ranges::any_of(interfaces, [](const Interface& interface) {
      return std::ranges::any_of(
          interface.lines, [](const Line& line) { return line.starts("qos-map tc-pg ROCE"); });
    });
    const auto roce = std::ranges::find_if(
        config_.sections(), [](const Section& each) { return each.head.starts("roce enable"); });
    common_.trust.value = Trust::none;
    if (roce != config_.sections().end() && !written_out) {
      device_.assume("the usual settings of \"roce enable\", with ECN from 1048 to 2097 KB");
      common_ = dell_roce_defaults();
      if (roce->head.has("pfc-priority")) {
        roce->head.fail("the switch's settings for other priorities must be given too");
      }
      interfaces.push_back({interfaces.empty() ? "all ports" : "other ports"});
    } else if (interfaces.empty()) {
      interfaces.push_back(stand_in());
    }
    for (const Interface& interface : interfaces) {
      device_.add_port(interface.name, read_port(interface.lines));
    }
    config_.skip_rest([](const Line& line) { return line.starts("roce enable"); });
  }

 private:
  Interface stand_in() {
    device_.assume("the file has no ports, so they are taken to use its maps, without PFC or ECN");
    Interface port{"all ports"};
    for (const std::string type : {"dscp-tc", "tc-queue", "tc-pg", "scheduler-policy"}) {
      if (const Names names = config_.names(type); names.size() == 1) {
        port.lines.push_back(
            make_line({}, (type.ends_with("policy") ? "" : "qos-map ") + type + " " + names[0]));
      }
    }
    return port;
  }

  const std::vector<Line>& body_of(const std::string& type, const std::string& name) {
    static const std::vector<Line> none;
    const Section* section = config_.use(type, name);
    return section == nullptr ? none : section->body;
  }

  /// Reads lines such as "dscp 24,26 traffic-class 3".
  std::map<int, int> read_map(const Line& use, std::string_view from, int most) {
    std::map<int, int> pairs;
    for (const Line& line : body_of(use.keyword(1), use.word(2))) {
      if (!line.starts(from) || line.words.size() < 4) {
        skip(device_, line);
        continue;
      }
      const std::size_t last = line.words.size() - 1;
      for (const int key : line.numbers(1, last - 1, from, most)) {
        pairs[key] = line.number(last, line.word(last - 1), class_count - 1);
      }
    }
    return pairs;
  }

  bool read_maps(const Line& line, PortQos& port) {
    if (line.starts("qos-map dscp-tc")) {
      port.trust.state(Trust::dscp);
      port.by_dscp.fill({0});
      for (const auto& [dscp, number] : read_map(line, "dscp", dscp_count - 1)) {
        port.by_dscp.at(dscp).state(number);
      }
    } else if (line.starts("qos-map dot1p-tc")) {
      port.trust.state(port.trust.value == Trust::dscp ? Trust::dscp : Trust::pcp);
      port.by_pcp.fill({0});
      for (const auto& [pcp, number] : read_map(line, "dot1p", 7)) {
        port.by_pcp.at(pcp).state(number);
      }
    } else if (line.starts("qos-map tc-queue")) {
      for (const auto& [number, queue] : read_map(line, "traffic-class", class_count - 1)) {
        port.classes.at(number).queue.state(queue);
      }
    } else if (line.starts("qos-map tc-pg")) {
      for (const auto& [number, group] : read_map(line, "traffic-class", class_count - 1)) {
        port.classes.at(number).priority = group;
      }
    } else {
      // A priority is taken to pause the queue and the group of its own number.
      return line.starts_any({"qos-map pfc-priority-queue", "qos-map pfc-priority-pg"}) &&
             std::ranges::all_of(read_map(line, "pfc-priority", 7),
                                 [](const auto& pair) { return pair.first == pair.second; });
    }
    return true;
  }

  void read_scheduler(const std::string& name, PortQos& port) {
    Queue* queue = nullptr;
    for (const Line& line : body_of("scheduler-policy", name)) {
      if (line.starts_any({"queue", "port"})) {
        queue = line.starts("port") ? nullptr
                                    : &port.queues.at(line.number(1, "a queue", class_count - 1));
      }
      if (queue == nullptr || !line.starts_any({"queue", "type", "weight"})) {
        skip(device_, line);
        continue;
      }
      Share share = queue->share.value;
      share.strict = line.has("type") ? line.has("strict") : share.strict;
      if (line.has("weight")) {
        share.weight = line.number_after("weight", 1000);
      }
      queue->share.state(share);
    }
  }

  /// Without a policer, every packet is green.
  void read_wred_policy(const std::string& name, Queue& queue) {
    std::optional<Wred> wred;
    bool marks = false;
    for (const Line& line : body_of("wred-policy", name)) {
      const auto kilobytes = [&](std::string_view key) {
        return Bytes{1000ULL * line.number_after(key, 1'000'000)};
      };
      if (line.starts("green")) {
        const std::string chance = "drop-probability";
        wred = checked_wred(line.place,
                            {kilobytes("minimum-threshold"), kilobytes("maximum-threshold"),
                             line.has(chance) ? line.number_after(chance, 100) / 100.0 : 1});
      } else if (line.starts("ecn")) {
        marks = line.keyword(1) == "all" || line.keyword(1).starts_with("green");
      } else {
        skip(device_, line);
      }
    }
    queue.ecn.state(marks ? wred : std::nullopt);
    queue.drops_early = wred && !marks;
  }

  static bool read_pfc(const Line& whole, PortQos& port) {
    const bool removes = whole.starts("no priority-flow-control priority");
    const Line line = whole.from(removes ? 1 : 0);
    if (line.starts("priority-flow-control priority")) {
      std::set<int> priorities = port.pfc.value;
      if (removes && line.words.size() == 2) {
        priorities.clear();
      } else {
        for (const int priority : line.numbers(2, line.words.size(), "a priority", 7)) {
          priorities.erase(priority);
          if (!removes) {
            priorities.insert(priority);
          }
        }
      }
      port.pfc.state(priorities);
      port.pfc_obstacle = priorities.empty() ? "PFC is off by \"" + whole.text + "\"" : "";
    } else if (line.starts("priority-flow-control watchdog on")) {
      port.watchdog.state(Seconds{std::max(1, line.number_after("detect-time", 600'000)) / 1e3});
    } else if (line.starts("priority-flow-control watchdog off")) {
      port.watchdog.state({});
    } else if (line.starts("priority-flow-control watchdog restore-time")) {
      port.watchdog_restore = Seconds{std::max(1, line.number(3, "the time", 600'000)) / 1e3};
    } else {
      return line.starts("priority-flow-control watchdog action drop");
    }
    return true;
  }

  PortQos read_port(const std::vector<Line>& lines) {
    PortQos port = common_;
    for (const Line& line : lines) {
      if (line.starts("scheduler-policy")) {
        read_scheduler(line.word(1), port);
      } else if (line.starts("queue") && line.keyword(2) == "wred-policy") {
        read_wred_policy(line.word(3), port.queues.at(line.number(1, "a queue", class_count - 1)));
      } else if (!read_maps(line, port) && !read_pfc(line, port) && !read_link(line, port) &&
                 concerns_qos(line)) {
        skip(device_, line);
      }
    }
    return port;
  }

  Device& device_;
  SwitchConfig config_;
  PortQos common_;
};

bool is_dell_sonic(const Line& line) {
  return line.starts_any({"qos wred-policy", "qos scheduler-policy", "qos map dscp-tc",
                          "qos map dot1p-tc", "qos map tc-queue", "qos map tc-pg",
                          "qos-map dscp-tc", "qos-map tc-queue", "qos-map tc-pg", "roce enable",
                          "priority-flow-control watchdog", "interface-naming", "buffer init"});
}

Match recognise_dell_sonic(const Source& source) { return source.match_syntax(is_dell_sonic); }

void read_dell_sonic(const Source& source, Device& device) {
  DellReader(source.lines, device).read();
}

}  // namespace

template <>
Vendor declare_vendor<VendorId::dell_sonic>() {
  return {"Dell Enterprise SONiC", "Dell Enterprise {}'s running-configuration", "Dell {} commands",
          recognise_dell_sonic, read_dell_sonic};
}

}  // namespace railyard::qos
