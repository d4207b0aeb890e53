#include "controller/analysis/qos/review.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/analysis/qos/checks.hpp"

namespace railyard::qos {
namespace {

Setting<int> first_of(std::optional<int> given, std::optional<int> stated, int assumed) {
  return {given.value_or(stated.value_or(assumed)), !given && !stated};
}

/// In a VLAN tag, a NIC writes the priority that it gave the packet.
Traffic traffic_of(const PortQos& port, const Given& given) {
  const QosProfile usual;
  Traffic traffic{first_of(given.roce_dscp, port.roce_dscp, usual.roce_dscp),
                  first_of(given.cnp_dscp, port.cnp_dscp, usual.cnp_dscp)};
  const auto pcp = [&](int dscp) { return land(port, dscp, top_bits(dscp)).priority; };
  traffic.dscp_source = given.roce_dscp ? "--dscp" : port.roce_dscp_source;
  traffic.pcp = pcp(traffic.dscp.value);
  traffic.cnp_pcp = pcp(traffic.cnp_dscp.value);
  return traffic;
}

/// Returns the kind of device that says what the hosts send: the NICs' files if there are any, and
/// otherwise Railyard's profiles.
Role sending_role(const std::vector<Device>& devices) {
  return std::ranges::count(devices, Role::nic, &Device::role) > 0 ? Role::nic : Role::profile;
}

std::vector<Traffic> all_traffic(const std::vector<Device>& devices, const Given& given) {
  std::vector<Traffic> kinds;
  const Role sender = sending_role(devices);
  for (const Device& device : devices) {
    if (device.role != sender) {
      continue;
    }
    for (const PortGroup& group : device.groups) {
      const Traffic own = traffic_of(group.qos, given);
      auto kind = std::ranges::find_if(kinds, [&](const Traffic& other) {
        return other.dscp.value == own.dscp.value && other.cnp_dscp.value == own.cnp_dscp.value;
      });
      if (kind == kinds.end()) {
        kind = kinds.insert(kind, own);
      }
      kind->dscp.assumed &= own.dscp.assumed;
      kind->cnp_dscp.assumed &= own.cnp_dscp.assumed;
      if (!given.roce_dscp) {
        add_once(kind->senders, device.name);
      }
    }
  }
  for (Traffic& kind : kinds) {
    kind.cnp_dscp.assumed = std::ranges::none_of(kinds, [&](const Traffic& other) {
      return other.cnp_dscp == Setting<int>{kind.cnp_dscp.value, false};
    });
  }
  return kinds.empty() ? std::vector{traffic_of({}, given)} : kinds;
}

std::vector<Passage> passages_of(const Device& device, const std::vector<Traffic>& kinds,
                                 const Given& given) {
  std::vector<const PortGroup*> groups = device.roce_groups();
  const std::size_t checked = groups.size();
  for (const PortGroup& group : device.groups) {
    add_once(groups, &group);
  }
  std::vector<Passage> passages;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const PortQos& port = groups[i]->qos;
    for (const Traffic& traffic :
         device.role == Role::nic ? std::vector{traffic_of(port, given)} : kinds) {
      passages.push_back({&device, groups[i], traffic, land(port, traffic.dscp.value, traffic.pcp),
                          land(port, traffic.cnp_dscp.value, traffic.cnp_pcp), i < checked});
    }
  }
  return passages;
}

void check_file(const Device& device, Remarks& remarks) {
  if (!device.undefined.empty()) {
    remarks.add(Weight::finding, "undefined", {device.name},
                {fmt::format("{} uses QoS objects that it does not define", device.name),
                 "not defined: " + join(device.undefined, ", "),
                 "correct the names, or give the whole configuration"});
  }
  if (!device.classifies) {
    remarks.add(Weight::note, "unchecked", {device.name},
                {fmt::format("{} does not say which queue RoCE lands in", device.name),
                 "it has no map from DSCP or PCP to a traffic class",
                 "give the switch's whole config_db.json"});
  }
}

}  // namespace

void Remarks::add(Weight weight, const std::string& check, std::vector<std::string> nodes,
                  const Wording& wording, const std::vector<std::string>& ports) {
  auto entry = std::ranges::find_if(entries_, [&](const Entry& other) {
    return other.remark.finding.summary == wording.summary &&
           other.remark.finding.evidence == wording.evidence;
  });
  if (entry == entries_.end()) {
    const Finding finding{.kind = check == "unchecked" ? FindingKind::unchecked : FindingKind::qos,
                          .nodes = std::move(nodes),
                          .summary = wording.summary,
                          .evidence = wording.evidence,
                          .remedy = wording.remedy};
    entry = entries_.insert(entry, {weight, {check, finding}});
  }
  for (const auto& port : ports) {
    add_once(entry->ports, port);
  }
}

void Remarks::add(Weight weight, const std::string& check, const Passage& passage,
                  const Wording& wording) {
  add(weight, check, {passage.device->name}, wording, passage.group->ports);
}

std::vector<Remark> Remarks::of(Weight weight) const {
  std::vector<Remark> remarks;
  std::ptrdiff_t losses = 0;  // Lossy queues come first, as they often explain the other remarks.
  for (const Entry& entry : entries_) {
    if (entry.weight != weight) {
      continue;
    }
    Remark remark = entry.remark;
    if (!entry.ports.empty()) {
      remark.finding.evidence.insert(0, "on " + describe_ports(entry.ports) + ", ");
    }
    remarks.insert(remark.check == "lossy_queue" ? remarks.begin() + losses++ : remarks.end(),
                   remark);
  }
  return remarks;
}

Review review(const std::vector<Device>& devices, const Given& given) {
  Review result{.traffic = all_traffic(devices, given)};
  Remarks remarks;
  std::vector<Passage> checked;
  for (const Device& device : devices) {
    check_file(device, remarks);
    for (const Passage& passage : passages_of(device, result.traffic, given)) {
      result.passages.push_back(passage);
      if (passage.checked) {
        checked.push_back(passage);
      } else {
        remarks.add(Weight::note, "unchecked", passage,
                    {fmt::format("some ports of {} are taken not to carry RoCE", device.name),
                     "the PFC or ECN settings of the other ports are absent",
                     "if they do carry RoCE, configure them like the others"});
      }
    }
  }
  for (const Passage& passage : checked) {
    check_passage(passage, checked, given, remarks);
  }
  check_agreement(checked, remarks);
  result.findings = remarks.of(Weight::finding);
  result.notes = remarks.of(Weight::note);
  return result;
}

}  // namespace railyard::qos
