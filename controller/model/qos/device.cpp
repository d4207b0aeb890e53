#include "controller/model/qos/device.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace railyard::qos {
namespace {

Landing classify_by_trust(const PortQos& port, int dscp, int pcp) {
  if (port.trust.value == Trust::dscp) {
    return {port.by_dscp.at(dscp), "the DSCP map"};
  }
  if (port.trust.value == Trust::pcp && pcp != untagged) {
    return {port.by_pcp.at(pcp), "the PCP map"};
  }
  return {port.default_class, port.trust.value == Trust::pcp
                                  ? "the default class, as PCP is trusted and frames are untagged"
                                  : "the default class, as nothing else matches"};
}

Landing classify(const PortQos& port, int dscp, int pcp) {
  Landing trusted = classify_by_trust(port, dscp, pcp);
  const auto rule = std::ranges::find_if(
      port.rules, [&](const Rule& each) { return each.dscps[dscp] && each.pcps[pcp]; });
  if (rule == port.rules.end() || !rule->traffic_class) {
    return trusted;
  }
  Landing ruled{{*rule->traffic_class, false}, rule->name};
  if (port.trust.value == Trust::dscp && trusted.traffic_class.value != rule->traffic_class) {
    ruled.reason +=
        fmt::format(" (the DSCP map alone gives class {})", trusted.traffic_class.value);
  }
  return ruled;
}

}  // namespace

PortQos::PortQos() {
  for (int dscp = 0; dscp < dscp_count; ++dscp) {
    by_dscp.at(dscp).value = top_bits(dscp);
  }
  for (int pcp = 0; pcp < priority_count; ++pcp) {
    by_pcp.at(pcp).value = pcp;
  }
  for (int number = 0; number < class_count; ++number) {
    classes.at(number) = {.queue = {number}, .priority = number};
  }
}

bool PortQos::is_tuned() const {
  const auto marks = [](const Queue& queue) { return queue.ecn.value && !queue.ecn.assumed; };
  return !pfc.value.empty() || !pfc_obstacle.empty() ||
         (!ecn_is_common && std::ranges::any_of(queues, marks));
}

void Device::add_port(const std::string& port, const PortQos& qos) {
  const auto alike = std::ranges::find(groups, qos, &PortGroup::qos);
  if (alike == groups.end()) {
    groups.push_back({{port}, qos});
  } else {
    alike->ports.push_back(port);
  }
}

void Device::assume(const std::string& assumption) { add_once(assumptions, assumption); }

void Device::miss(const std::string& definition) { add_once(undefined, definition); }

void Device::skip(int line, const std::string& text) {
  const auto key = [](const UnmodelledLine& each) { return std::tie(each.line, each.text); };
  const UnmodelledLine added{line, text};
  const auto place = std::ranges::lower_bound(unmodelled, key(added), {}, key);
  if (place == unmodelled.end() || key(*place) != key(added)) {
    unmodelled.insert(place, added);
  }
}

std::vector<const PortGroup*> Device::roce_groups() const {
  const bool all = role == Role::nic || std::ranges::none_of(groups, [](const PortGroup& group) {
                     return group.qos.is_tuned();
                   });
  std::vector<const PortGroup*> chosen;
  for (const PortGroup& group : groups) {
    if (all || group.qos.is_tuned()) {
      chosen.push_back(&group);
    }
  }
  std::ranges::sort(chosen, {}, [](const PortGroup* group) {
    return std::pair(-std::ssize(group->ports), group);
  });
  return chosen;
}

Landing land(const PortQos& port, int dscp, int pcp) {
  Landing landing = classify(port, dscp, port.may_be_tagged ? pcp : untagged);
  const int number = landing.traffic_class.value;
  landing.needs_tag = classify(port, dscp, untagged).traffic_class.value != number;
  landing.queue = port.classes.at(number).queue;
  landing.priority = port.classes.at(number).priority;
  landing.lossless = port.pfc.value.contains(landing.priority);
  return landing;
}

std::string describe_ports(const std::vector<std::string>& ports) {
  return ports.size() <= 3
             ? join(ports, ", ")
             : fmt::format("{}, {} and {} more", ports[0], ports[1], ports.size() - 2);
}

std::string describe_numbers(const std::set<int>& numbers) {
  std::vector<std::string> pieces;
  int next = 0;
  for (const int first : numbers) {
    if (first < next) {
      continue;
    }
    int last = first;
    while (numbers.contains(last + 1)) {
      ++last;
    }
    const bool run = last > first + 1;
    pieces.push_back(run ? fmt::format("{}-{}", first, last) : std::to_string(first));
    next = (run ? last : first) + 1;
  }
  return pieces.empty() ? "none" : join(pieces, ", ");
}

}  // namespace railyard::qos
