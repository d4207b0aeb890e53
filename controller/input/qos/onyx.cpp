// Reads the configuration of an NVIDIA Onyx switch, which was earlier called MLNX-OS. What Onyx
// calls a switch priority is a traffic class in a Device, and what it calls a traffic class is a
// queue. A port's command either follows the port's name on one line, or stands below it.
#include <algorithm>

#include "common/lists.hpp"
#include "controller/input/qos/negation.hpp"
#include "controller/input/qos/port_names.hpp"
#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {
namespace {

/// One command, without the name of its port and without its "no".
struct OnyxCommand {
  Line line;
  bool negated = false;
};

OnyxCommand onyx_command(Line line, bool negated) {
  negated =
      std::erase_if(line.words, [](const std::string& word) { return lower(word) == "no"; }) > 0 ||
      negated;
  return {std::move(line), negated};
}

/// The settings that the command "roce" gives every port.
PortQos onyx_roce_defaults() {
  PortQos port;
  for (int number = 0; number < priority_count; ++number) {
    port.classes.at(number).queue.value = number == 3 || number == 6 ? number : 0;
  }
  port.queues[0].share.value.weight = port.queues[3].share.value.weight = 50;
  port.queues[6].share.value.strict = true;
  port.queues[3].ecn.value = Wred{150_KiB, 1500_KiB, 1};
  return port;
}

class OnyxReader {
 public:
  explicit OnyxReader(Device& device) : device_(device) {}

  void read(const std::vector<Line>& lines) {
    std::size_t commands = 0;
    for (const Line& line : lines) {
      sort_line(line);
      commands += open_.size();
      check_removals(line.place, commands, priority_count);
    }
    if (roce_.empty()) {
      common_.trust.value = Trust::pcp;
    } else {
      device_.assume("the usual settings of \"roce " + roce_ + "\"");
      common_ = onyx_roce_defaults();
    }
    for (const std::string& name : order_) {
      if (const auto port = read_port(commands_.at(name))) {
        device_.add_port(name, *port);
      }
    }
    if (!roce_.empty() || device_.groups.empty()) {
      device_.add_port(device_.groups.empty() ? "all ports" : "other ports", read_port({}).value());
    }
  }

 private:
  /// Applies a global command, and keeps a port's command for later.
  void sort_line(const Line& whole) {
    const bool negated = whole.starts("no");
    const Line line = whole.from(negated ? 1 : 0);
    if (line.text.starts_with('#') || read_global(line, negated)) {
      return;
    }
    if (line.starts_any({"interface", "exit"})) {
      open_ = ports_of(line);
      if (line.words.size() == 3 && !negated) {
        return;
      }
    }
    const bool names_port = line.starts("interface");
    const OnyxCommand command = onyx_command(line.from(names_port ? 3 : 0), negated);
    for (const std::string& name : open_) {
      if (command.line.words.empty()) {
        commands_[name].clear();
      } else {
        commands_[name].push_back(command);
      }
    }
    if (open_.empty() && (concerns_qos(line) || line.starts_any({"pool", "traffic pool"}))) {
      skip(device_, whole);
    }
    if (names_port) {
      open_.clear();
    }
  }

  Names ports_of(const Line& line) {
    const std::map<std::string, std::string> types{
        {"ethernet", "Eth"}, {"port-channel", "Po"}, {"mlag-port-channel", "Mpo"}};
    if (!types.contains(line.keyword(1))) {
      return {};
    }
    Names names = expand_ports(line, types.at(line.keyword(1)) + line.word(2));
    for (const std::string& name : names) {
      if (commands_.try_emplace(name).second) {
        order_.push_back(name);
      }
    }
    if (order_.size() > most_ports) {
      line.fail("more than {} interfaces are named", most_ports);
    }
    return names;
  }

  bool read_global(const Line& line, bool negated) {
    if (line.starts("dcb priority-flow-control enable")) {
      pfc_enabled_ = !negated;
    } else if (line.starts("dcb priority-flow-control priority")) {
      for (const int priority : line.numbers(3, 4, "a priority", 7)) {
        priorities_.value.erase(priority);
        if (!negated) {
          priorities_.value.insert(priority);
        }
      }
      priorities_.assumed = false;
    } else if (line.starts("roce") && line.words.size() <= 2) {
      const std::string mode = line.words.size() > 1 ? line.keyword(1) : "lossless";
      if (!contains({"lossless", "semi-lossless", "lossy"}, mode)) {
        line.fail("the RoCE mode must be lossless, semi-lossless or lossy");
      }
      roce_ = negated ? "" : mode;
      pfc_enabled_ = roce_ == "lossless";
      priorities_ = {pfc_enabled_ ? std::set{3} : std::set<int>{}};
    } else {
      return false;
    }
    return true;
  }

  bool read_classification(const OnyxCommand& command, PortQos& port) const {
    const auto& [line, negated] = command;
    const auto priority = [&](const Setting<int>& usual) {
      return command.negated ? usual
                             : Setting<int>{command.line.number_after("switch-priority", 7), false};
    };
    if (line.starts("qos trust")) {
      const std::string trust = negated ? "l2" : line.keyword(2);
      if (!contains({"l2", "l3", "both", "port"}, trust)) {
        line.fail("trust must be L2, L3, both or port");
      }
      port.trust.state(trust == "l2" ? Trust::pcp : trust == "port" ? Trust::none : Trust::dscp);
    } else if (line.starts("qos default switch-priority")) {
      port.default_class = priority(common_.default_class);
    } else if (line.starts("qos map dscp")) {
      for (const int dscp : line.numbers(3, 4, "a DSCP", dscp_count - 1)) {
        port.by_dscp.at(dscp) = priority(common_.by_dscp.at(dscp));
      }
    } else if (line.starts("qos map pcp") && line.word(line.find("dei") + 1) != "1") {
      for (const int pcp : line.numbers(3, 4, "a PCP", 7)) {
        port.by_pcp.at(pcp) = priority(common_.by_pcp.at(pcp));
      }
    } else {
      return false;
    }
    return true;
  }

  Wred read_thresholds(const Line& line) {
    if (line.has("minimum-relative")) {
      return relative_wred(line.place, line.number_after("minimum-relative", 100),
                           line.number_after("maximum-relative", 100), 1, device_);
    }
    return checked_wred(line.place, {{1024ULL * line.number_after("minimum-absolute", 1'000'000)},
                                     {1024ULL * line.number_after("maximum-absolute", 1'000'000)}});
  }

  bool read_queue(const OnyxCommand& command, PortQos& port) {
    const auto& [whole, negated] = command;
    if (!whole.starts("traffic-class")) {
      return false;
    }
    const int number = whole.number(1, "a traffic class", 7);
    Queue& queue = port.queues.at(number);
    const Line line = whole.from(2);
    if (line.starts("congestion-control")) {
      const bool marks = !negated && !line.has("red");
      queue.ecn.state(marks ? std::optional(read_thresholds(line)) : std::nullopt);
      queue.drops_early = !negated && !marks;
    } else if (line.starts("dcb ets") && (negated || line.has("strict"))) {
      queue.share.state({.strict = !negated});
    } else if (line.starts("dcb ets wrr")) {
      queue.share.state({false, line.number(3, "the weight", 100)});
    } else if (line.starts("bind switch-priority")) {
      for (const int priority : line.numbers(2, line.words.size(), "a priority", 7)) {
        port.classes.at(priority).queue.state(negated ? priority : number);
      }
    } else {
      return false;
    }
    return true;
  }

  /// Returns nothing for a port that is shut down, or that has its port channel's settings.
  std::optional<PortQos> read_port(const std::vector<OnyxCommand>& commands) {
    PortQos port = common_;
    std::string mode = roce_ == "lossless" ? "on" : "";
    bool shut = false;
    bool in_channel = false;
    for (const OnyxCommand& command : commands) {
      const auto& [line, negated] = command;
      if (line.starts("dcb priority-flow-control mode")) {
        mode = negated ? "off" : line.keyword(3);
      } else if (line.starts("shutdown")) {
        shut = !negated;
      } else if (line.starts_any({"channel-group", "mlag-channel-group"})) {
        in_channel = !negated;
      } else if (line.starts("speed")) {
        port.rate = negated ? std::nullopt : port_speed(line.word(1));
      } else if (line.starts("mtu")) {
        port.mtu = negated ? std::nullopt : std::optional(line.number(1, "the MTU", 65535));
      } else if (!read_classification(command, port) && !read_queue(command, port) &&
                 (concerns_qos(line) || line.starts_any({"traffic-class", "ingress-buffer",
                                                         "egress-buffer", "pfc-wd", "dcb"}))) {
        skip(device_, line);
      }
    }
    if (mode == "on" && pfc_enabled_ && !priorities_.value.empty()) {
      port.pfc = priorities_;
    } else if (!mode.empty()) {
      port.pfc_obstacle = mode == "auto" ? "PFC is off unless DCBX negotiates it (mode auto)"
                          : mode != "on" ? "PFC is off on the port"
                          : !pfc_enabled_
                              ? "PFC is off without \"dcb priority-flow-control enable\""
                              : "PFC is enabled for no priority";
    }
    if (mode.empty() && roce_ == "semi-lossless") {
      port.pfc_obstacle = "PFC only obeys pauses and sends none, by \"roce semi-lossless\"";
    }
    return shut || in_channel ? std::nullopt : std::optional(port);
  }

  Device& device_;
  std::map<std::string, std::vector<OnyxCommand>> commands_;
  Names order_;
  Names open_;  ///< The ports that the next lines configure.
  std::string roce_;
  bool pfc_enabled_ = false;
  Setting<std::set<int>> priorities_;
  PortQos common_;
};

bool is_onyx(const Line& whole) {
  const Line line = whole.from(whole.starts("no") ? 1 : 0);
  return line.starts_any({"dcb priority-flow-control", "roce lossless", "roce semi-lossless",
                          "roce lossy", "## Running database", "qos trust L3", "qos trust L2"}) ||
         (line.starts("roce") && line.words.size() == 1 && !line.host.empty()) ||
         (line.starts("interface ethernet") &&
          line.from(3).starts_any({"qos", "dcb", "traffic-class"}));
}

Match recognise_onyx(const Source& source) { return source.match_syntax(is_onyx); }

void read_onyx(const Source& source, Device& device) { OnyxReader(device).read(source.lines); }

}  // namespace

template <>
Vendor declare_vendor<VendorId::onyx>() {
  return {"NVIDIA Onyx", "an {} running-config", "{} configuration", recognise_onyx, read_onyx};
}

}  // namespace railyard::qos
