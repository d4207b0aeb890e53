// Reads the running-config of an Arista EOS switch. Each traffic class is assumed to be paused by
// the PFC priority of the same number.
#include <algorithm>

#include "controller/input/qos/switch_config.hpp"
#include "controller/input/qos/vendors.hpp"

namespace railyard::qos {
namespace {

/// What a port's lines say, before the rules between them are applied.
struct Draft {
  PortQos port;
  /// The queue of the latest "tx-queue" line, which later lines configure.
  Queue* queue = nullptr;
  bool in_multicast_queue = false;
  bool pfc_on = false;
  bool watchdog_on = false;
  std::set<int> no_drop;
  std::optional<int> default_cos;
  std::optional<int> default_dscp;
};

/// A port's "no" line for PFC also overrides its profile, so the reader has to see it.
bool is_eos_setting(const Line& line) {
  return is_link_setting(line) || line.starts_any({"no priority", "no qos trust"}) ||
         (line.starts("no priority-flow-control") && !line.has("all") && !line.has("default") &&
          !line.has("port") && !line.has("action"));
}

class EosReader {
 public:
  EosReader(const std::vector<Line>& lines, Device& device)
      : device_(device), config_(lines, device, is_eos_setting) {
    // EOS puts unmarked traffic in class 1, above a class of bulk traffic.
    for (int dscp = 0; dscp < 16; ++dscp) {
      common_.by_dscp.at(dscp).value ^= 1;
    }
    std::swap(common_.by_pcp[0], common_.by_pcp[1]);
    for (Queue& queue : common_.queues) {
      queue.share.value.strict = true;
    }
  }

  void read() {
    std::set<int> understood;
    for (const Section& section : config_.sections()) {
      if (read_global(section.head)) {
        understood.insert(section.head.place.line);
      }
    }
    std::vector<Interface> interfaces = config_.interfaces();
    if (interfaces.empty()) {
      interfaces = stand_ins();
    }
    for (const Interface& interface : interfaces) {
      device_.add_port(interface.name, read_port(interface.lines));
    }
    config_.skip_rest([&](const Line& line) { return understood.contains(line.place.line); });
  }

 private:
  std::vector<Interface> stand_ins() {
    device_.assume("the file has no ports, so each profile is taken to be on routed ports");
    const Line routed = make_line({}, "no switchport");
    std::vector<Interface> ports;
    for (const auto& name : config_.names("profile")) {
      ports.push_back({"profile " + name, {routed, make_line({}, "service-profile " + name)}});
    }
    return ports.empty() ? std::vector<Interface>{{"all ports", {routed}}} : ports;
  }

  bool read_map(const Line& line) {
    const std::size_t to = line.find("to");
    const std::string target = line.keyword(to + 1);
    if (line.starts("qos map dscp") && target == "traffic-class") {
      for (const int dscp : line.numbers(3, to, "a DSCP", dscp_count - 1)) {
        common_.by_dscp.at(dscp).state(line.number(to + 2, target, 7));
      }
    } else if (line.starts("qos map cos") && target == "traffic-class") {
      for (const int cos : line.numbers(3, to, "a CoS", 7)) {
        common_.by_pcp.at(cos).state(line.number(to + 2, target, 7));
      }
    } else if (line.starts("qos map traffic-class") &&
               (target == "tx-queue" || target == "uc-tx-queue")) {
      for (const int number : line.numbers(3, to, "a traffic class", class_count - 1)) {
        common_.classes.at(number).queue.state(line.number(to + 2, target, class_count - 1));
      }
    } else {
      return false;
    }
    return true;
  }

  bool read_global(const Line& line) {
    if (line.starts("priority-flow-control all off")) {
      all_off_ = true;
    } else if (line.starts("switchport default mode routed")) {
      routed_ = true;
    } else if (line.starts("priority-flow-control pause watchdog default timeout")) {
      common_.watchdog.state(Seconds{line.real(5, "the timeout")});
    } else if (line.starts("priority-flow-control pause watchdog default recovery-time")) {
      common_.watchdog_restore = Seconds{line.real(5, "the recovery time")};
    } else {
      return line.starts("priority-flow-control pause watchdog action drop") || read_map(line);
    }
    return true;
  }

  bool read_queue(const Line& line, Draft& draft) {
    Queue& queue = *draft.queue;
    if (line.starts_any({"no priority", "priority strict"})) {
      queue.share.state({line.starts("priority"), queue.share.value.weight});
    } else if (line.starts("bandwidth percent")) {
      queue.share.state({queue.share.value.strict, line.number(2, "the percentage", 100)});
    } else if (line.starts("random-detect ecn minimum-threshold")) {
      return read_wred(line, "max-mark-probability", draft.port, queue, device_);
    } else {
      queue.drops_early |= line.starts("random-detect drop");
      return line.starts("random-detect ecn count");
    }
    return true;
  }

  static bool read_pfc(const Line& line, Draft& draft) {
    if (line.starts_any({"priority-flow-control on", "priority-flow-control mode on"})) {
      draft.pfc_on = true;
    } else if (is_eos_setting(line) && line.starts("no priority-flow-control pause watchdog")) {
      draft.watchdog_on = false;
    } else if (is_eos_setting(line) && line.starts("no priority-flow-control") &&
               !line.has("priority")) {
      draft.pfc_on = false;
    } else if (line.starts_any(
                   {"priority-flow-control priority", "no priority-flow-control priority"})) {
      const std::size_t list = line.find("priority") + 1;
      for (const int priority : line.numbers(list, list + 1, "a priority", 7)) {
        draft.no_drop.erase(priority);
        if (line.has("no-drop") && !line.starts("no")) {
          draft.no_drop.insert(priority);
        }
      }
    } else if (line.starts("priority-flow-control pause watchdog port timer")) {
      draft.port.watchdog.state(Seconds{line.real(line.find("timeout") + 1, "the timeout")});
      if (line.has("recovery-time")) {
        draft.port.watchdog_restore =
            Seconds{line.real(line.find("recovery-time") + 1, "the recovery time")};
      }
    } else if (line.starts("priority-flow-control pause watchdog")) {
      draft.watchdog_on = true;
      return line.words.size() == 3 || lower(line.words.back()) == "drop";
    } else {
      return false;
    }
    return true;
  }

  bool read_classification(const Line& line, Draft& draft) {
    if (line.starts_any({"qos trust dscp", "qos trust cos"})) {
      draft.port.trust.state(line.has("dscp") ? Trust::dscp : Trust::pcp);
    } else if (line.starts("no qos trust")) {
      draft.port.trust.state(Trust::none);
    } else if (line.starts("qos cos")) {
      draft.default_cos = line.number(2, "a CoS", 7);
    } else if (line.starts("qos dscp")) {
      draft.default_dscp = line.number(2, "a DSCP", dscp_count - 1);
    } else if (line.starts_any({"service-policy type qos input", "service-policy input"})) {
      draft.port.rules = config_.rules(line.words.back());
    } else {
      return false;
    }
    return true;
  }

  void read_lines(const std::vector<Line>& lines, Draft& draft, bool all_are_qos) {
    draft.queue = nullptr;
    draft.in_multicast_queue = false;
    for (const Line& line : lines) {
      if (line.starts_any({"tx-queue", "uc-tx-queue"})) {
        draft.queue = &draft.port.queues.at(line.number(1, "a queue", class_count - 1));
        draft.in_multicast_queue = false;
        continue;
      }
      draft.in_multicast_queue |= line.starts("mc-tx-queue");
      const bool in_queue = draft.queue != nullptr && !draft.in_multicast_queue;
      const bool read = read_classification(line, draft) || read_pfc(line, draft) ||
                        (in_queue && read_queue(line, draft)) || line.starts("service-profile");
      if (!read && (all_are_qos || concerns_qos(line) || (in_queue && line.starts("bandwidth")))) {
        skip(device_, line);
      }
    }
  }

  PortQos read_port(const std::vector<Line>& lines) {
    Draft draft{.port = common_, .watchdog_on = true};
    bool routed = routed_;
    for (const Line& line : lines) {
      read_link(line, draft.port);
      const std::string text = lower(line.text);
      routed = text == "no switchport" || (routed && text != "switchport");
    }
    draft.port.trust.value = routed ? Trust::dscp : Trust::pcp;
    // A port's own lines override its profile's wherever they stand, so the profile is read first.
    for (const Line& line : lines) {
      if (line.starts("service-profile")) {
        if (const Section* profile = config_.use("profile", line.word(1))) {
          read_lines(profile->body, draft, true);
        }
      }
    }
    read_lines(lines, draft, false);
    return finish(draft, routed);
  }

  [[nodiscard]] PortQos finish(const Draft& draft, bool routed) const {
    PortQos port = draft.port;
    port.default_class = routed ? port.by_dscp.at(draft.default_dscp.value_or(0))
                                : port.by_pcp.at(draft.default_cos.value_or(0));
    // Every queue below a round-robin queue is round-robin too.
    bool strict = true;
    for (int number = class_count - 1; number >= 0; --number) {
      Queue& queue = port.queues.at(number);
      strict = queue.share.value.strict = strict && queue.share.value.strict;
      queue.drops_early &= !queue.ecn.value;
    }
    if (draft.pfc_on && !draft.no_drop.empty() && !all_off_) {
      port.pfc.state(draft.no_drop);
    } else if (draft.pfc_on || !draft.no_drop.empty()) {
      port.pfc_obstacle = all_off_        ? "\"priority-flow-control all off\" turns PFC off"
                          : !draft.pfc_on ? "PFC is off without \"priority-flow-control on\""
                                          : "PFC has no no-drop priority";
    }
    if (!draft.watchdog_on || port.pfc.value.empty() || port.watchdog.value == Seconds{0}) {
      port.watchdog = {};
    }
    if (!port.watchdog.value || port.watchdog_restore == Seconds{0}) {
      port.watchdog_restore.reset();
    }
    return port;
  }

  Device& device_;
  SwitchConfig config_;
  PortQos common_;
  bool all_off_ = false;
  bool routed_ = false;
};

bool is_eos(const Line& line) {
  return line.starts_any(
      {"qos profile", "qos map", "qos trust", "no qos trust", "service-profile", "tx-queue",
       "uc-tx-queue", "priority-flow-control on", "priority-flow-control priority",
       "priority-flow-control pause", "policy-map type quality-of-service", "set traffic-class",
       "! device:", "service routing protocols model", "transceiver qsfp default-mode"});
}

bool is_only_eos(const Line& line) {
  return line.starts_any({"qos profile", "service-profile", "uc-tx-queue", "tx-queue", "! device:",
                          "priority-flow-control on", "service routing protocols model"});
}

Match recognise_eos(const Source& source) {
  const auto lines = source.count(is_eos);
  return {lines > 0 ? Sign::keywords : Sign::none, lines, source.first(is_only_eos)};
}

void read_eos(const Source& source, Device& device) { EosReader(source.lines, device).read(); }

}  // namespace

template <>
Vendor declare_vendor<VendorId::eos>() {
  return {"Arista EOS", "an {} running-config", "{} configuration", recognise_eos, read_eos};
}

}  // namespace railyard::qos
