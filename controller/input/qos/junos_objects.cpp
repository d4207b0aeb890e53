#include "controller/input/qos/junos_objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/lists.hpp"
#include "common/numbers.hpp"

namespace railyard::qos {
namespace {

/// Reads a code point, which Junos writes in binary or by a name such as "af31".
int code_point(const Line& line, std::size_t index, bool is_dscp) {
  const std::string word = line.keyword(index);
  const std::size_t bits = is_dscp ? 6 : 3;
  if (const auto number = to_number<unsigned>(word, 2); number && word.size() == bits) {
    return static_cast<int>(*number);
  }
  const std::map<std::string, int> pcps{{"be", 0},   {"be1", 1},  {"ef", 2},  {"ef1", 3},
                                        {"af11", 4}, {"af12", 5}, {"nc1", 6}, {"cs6", 6},
                                        {"nc2", 7},  {"cs7", 7}};
  if (pcps.contains(word) && (!is_dscp || word.starts_with("nc"))) {
    return pcps.at(word) * (is_dscp ? 8 : 1);
  }
  if (!is_dscp ||
      !(word == "be" || word == "ef" || word.starts_with("af") || word.starts_with("cs"))) {
    line.fail("a code point must be {} binary digits or a standard name, not {}", bits,
              in_quotes(word));
  }
  return line.number(index, "a DSCP", dscp_count - 1);
}

}  // namespace

void JunosObjects::add(const Line& line) {
  if (line.starts("forwarding-classes class") && line.words.size() > 3) {
    // A default class that is configured again is lossless only if it says so.
    ForwardingClass& entry = classes_[line.word(2)];
    entry.no_loss =
        (entry.no_loss && configured_.contains(line.word(2))) || line.word(3) == "no-loss";
    configured_.insert(line.word(2));
    if (line.word(3) == "queue-num") {
      entry.queue.state(line.number(4, "a queue", class_count - 1));
    } else if (line.word(3) == "pfc-priority") {
      entry.pfc_priority = line.number(4, "a priority", 7);
    }
  } else if (line.starts("forwarding-classes queue")) {
    classes_[line.word(3)].queue.state(line.number(2, "a queue", class_count - 1));
  } else if (line.starts_any({"classifiers dscp", "classifiers ieee-802.1"})) {
    objects_[fmt::format("{} classifier {}", line.word(1), line.word(2))].push_back(line.from(3));
  } else if (line.starts_any({"congestion-notification-profile", "schedulers", "scheduler-maps",
                              "drop-profiles", "traffic-control-profiles"})) {
    objects_[line.word(0) + " " + line.word(1)].push_back(line.from(2));
  } else {
    skip(device_, line);
  }
}

void JunosObjects::skip_unused() const {
  for (const auto& [name, lines] : objects_) {
    if (!used_.contains(name)) {
      device_.skip(lines[0].place.line, name + " (applied to no port)");
    }
  }
}

const std::vector<Line>& JunosObjects::use(const std::string& name) {
  static const std::vector<Line> none;
  used_.insert(name);
  if (!objects_.contains(name)) {
    device_.miss(name);
    return none;
  }
  return objects_.at(name);
}

Setting<int> JunosObjects::queue_of(const std::string& name) {
  if (!classes_.contains(name)) {
    device_.miss("forwarding-class " + name);
  }
  return value_or(classes_, name).queue;
}

/// A classifier sends the code points that it does not list to queue 0. Without one, only control
/// traffic and, on a trunk, the two default lossless priorities have queues of their own.
void JunosObjects::read_classifier(const std::string& type, const std::string& name,
                                   PortQos& port) {
  const bool is_dscp = type == "dscp";
  const auto entry = [&](int point) -> Setting<int>& {
    return is_dscp ? port.by_dscp.at(point) : port.by_pcp.at(point);
  };
  for (const auto& [class_name, forwarding] : classes_) {
    port.classes.at(forwarding.queue.value).queue.assumed &= forwarding.queue.assumed;
  }
  const std::vector<Line> lines =
      name == "default" ? std::vector<Line>{} : use(type + " classifier " + name);
  if (name == "default" ||
      std::ranges::any_of(lines, [](const Line& line) { return line.starts("import default"); })) {
    const Setting<int> control{queue_of("network-control").value};
    entry(is_dscp ? 48 : 6) = entry(is_dscp ? 56 : 7) = control;
    if (!is_dscp) {
      entry(3).value = queue_of("fcoe").value;
      entry(4).value = queue_of("no-loss").value;
    }
  }
  for (const Line& line : lines) {
    if (line.starts("forwarding-class") && line.has("code-points")) {
      entry(code_point(line, line.find("code-points") + 1, is_dscp))
          .state(queue_of(line.word(1)).value);
    } else if (!line.starts("import default")) {
      skip(device_, line);
    }
  }
}

std::optional<Wred> JunosObjects::read_drop_profile(const std::string& name) {
  std::set<int> levels;
  int chance = 0;
  Place place;
  for (const Line& line : use("drop-profiles " + name)) {
    place = line.place;
    if (line.has("fill-level")) {
      levels.insert(line.number_after("fill-level", 100));
    } else if (line.has("drop-probability")) {
      chance = std::max(chance, line.number_after("drop-probability", 100));
    }
  }
  if (levels.empty()) {
    return std::nullopt;
  }
  return relative_wred(place, *levels.begin(), *levels.rbegin(), chance / 100.0, device_);
}

void JunosObjects::read_scheduler(const std::string& name, bool no_loss, Queue& queue) {
  Share share;
  std::string profile;
  bool marks = false;
  for (const Line& line : use("schedulers " + name)) {
    if (line.starts("priority")) {
      share.strict = contains({"strict-high", "high"}, line.word(1));
    } else if (line.starts("transmit-rate percent")) {
      share.weight = static_cast<int>(std::min(100.0, std::ceil(line.real(2, "the percentage"))));
    } else if (line.starts("explicit-congestion-notification")) {
      marks = true;
    } else if (line.starts_any(
                   {"drop-profile-map loss-priority low", "drop-profile-map loss-priority any"})) {
      profile = line.words.back();
    } else {
      skip(device_, line);
    }
  }
  const auto wred = profile.empty() ? std::nullopt : read_drop_profile(profile);
  queue.share.state(share);
  queue.ecn.state(marks ? wred : std::nullopt);
  queue.drops_early = wred && !marks && !no_loss;
}

void JunosObjects::read_scheduler_map(const std::string& name, PortQos& port) {
  for (const Line& line : use("scheduler-maps " + name)) {
    if (line.starts("forwarding-class") && line.word(2) == "scheduler") {
      read_scheduler(line.word(3), value_or(classes_, line.word(1)).no_loss,
                     port.queues.at(queue_of(line.word(1)).value));
    }
  }
}

void JunosObjects::read_pfc(const std::string& name, PortQos& port) {
  PausedPoints paused;
  // The watchdog's defaults are two polls, 100 ms apart.
  int interval = 100;
  int polls = 2;
  for (const Line& line : use("congestion-notification-profile " + name)) {
    const bool is_dscp = line.word(1) == "dscp";
    if (line.starts("input") && line.word(2) == "code-point" && line.has("pfc")) {
      (is_dscp ? paused.dscps : paused.pcps).insert(code_point(line, 3, is_dscp));
    } else if (line.starts("input cable-length")) {
      port.cable_metres = line.real(2, "the cable length");
    } else if (line.starts("pfc-watchdog") &&
               contains({"", "poll-interval", "detection"}, line.word(1))) {
      interval = line.has("poll-interval") ? line.number(2, "the interval", 10'000) : interval;
      polls = line.has("detection") ? line.number(2, "the number of polls", 100) : polls;
      port.watchdog = {Seconds{std::max(1, interval * polls) / 1e3}, true};
    } else {
      skip(device_, line);
    }
  }
  apply_pfc(paused, port);
}

/// A packet is lossless if its class is "no-loss" and the profile lists its code point.
void JunosObjects::apply_pfc(const PausedPoints& paused, PortQos& port) {
  std::map<int, int> priorities;  // The PFC priority of each lossless queue.
  std::set<int> by_dscp;          // The queues that are lossless only for the listed DSCPs.
  for (const auto& [name, entry] : classes_) {
    const int queue = entry.queue.value;
    const auto lands_here = [&](const auto& map) {
      return [&](int point) { return map.at(point).value == queue; };
    };
    const auto pcp = std::ranges::find_if(paused.pcps, lands_here(port.by_pcp));
    const int priority = entry.pfc_priority.value_or(queue);
    // A default class does not count where the file has given its queue to another.
    const bool displaced =
        !configured_.contains(name) && std::ranges::any_of(configured_, [&](const auto& other) {
          return classes_.at(other).queue.value == queue;
        });
    if (!entry.no_loss || displaced || queue >= priority_count ||
        (priorities.contains(queue) && !entry.pfc_priority)) {
      continue;
    }
    if (std::ranges::any_of(paused.dscps, lands_here(port.by_dscp))) {
      priorities[queue] = priority;
      by_dscp.insert(queue);
      if (!entry.pfc_priority) {
        device_.assume(name + " has no pfc-priority, so it is paused by the number of its queue");
      }
    } else if (pcp != paused.pcps.end() || paused.pcps.contains(priority)) {
      priorities[queue] = pcp != paused.pcps.end() ? *pcp : priority;
      if (port.trust.value == Trust::dscp) {
        device_.assume("PFC for an 802.1p code point also covers a class that DSCPs lead to");
      }
    }
  }
  if (priorities.empty()) {
    if (!paused.dscps.empty() || !paused.pcps.empty()) {
      port.pfc_obstacle = "the code points that have PFC lead to no no-loss forwarding class";
    }
    return;
  }
  port.pfc.state({});
  for (int queue = 0; queue < priority_count; ++queue) {
    // A priority above the eighth is never paused.
    port.classes.at(queue).priority = value_or(priorities, queue, queue + priority_count);
    if (priorities.contains(queue)) {
      port.pfc.value.insert(priorities.at(queue));
    }
  }
  // A DSCP that the profile does not list shares the queue, as a lossy class of its own.
  for (int dscp = 0; dscp < dscp_count; ++dscp) {
    if (int& number = port.by_dscp.at(dscp).value;
        by_dscp.contains(number) && !paused.dscps.contains(dscp)) {
      port.classes.at(number + priority_count).queue.state(number);
      number += priority_count;
    }
  }
}

}  // namespace railyard::qos
