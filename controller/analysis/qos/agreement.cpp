// Finds settings that disagree between devices, or between the ports of one device.
#include <fmt/core.h>

#include <algorithm>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "controller/analysis/qos/checks.hpp"

namespace railyard::qos {
namespace {

/// Passages, grouped by the value that they give one setting.
class PassagesByValue {
 public:
  void add(const std::string& value, const Passage& passage) {
    by_value_[value].push_back(&passage);
  }
  [[nodiscard]] bool differ() const { return by_value_.size() > 1; }

  [[nodiscard]] std::vector<std::string> nodes() const {
    std::set<std::string> names;
    for (const auto& [value, passages] : by_value_) {
      for (const Passage* passage : passages) {
        names.insert(passage->device->name);
      }
    }
    return {names.begin(), names.end()};
  }

  /// Says who has which value, as in "priority 3 on a.cfg (Ethernet1); priority 5 on b.txt (swp1)".
  [[nodiscard]] std::string evidence() const {
    std::vector<std::string> clauses;
    for (const auto& [value, passages] : by_value_) {
      std::map<std::string, std::vector<std::string>> ports;
      std::set<const PortGroup*> seen;
      for (const Passage* passage : passages) {
        if (seen.insert(passage->group).second) {
          append(ports[passage->device->name], passage->group->ports);
        }
      }
      const Names places = transformed(ports, [](const auto& device) {
        return fmt::format("{} ({})", device.first, describe_ports(device.second));
      });
      clauses.push_back(value + " on " + join(places, " and "));
    }
    return join(clauses, "; ");
  }

 private:
  std::map<std::string, std::vector<const Passage*>> by_value_;
};

void check_pfc(const std::vector<Passage>& all, Remarks& remarks) {
  PassagesByValue by_value;
  bool concerns_roce = false;
  for (const Passage& passage : all) {
    const auto& pfc = passage.port().pfc.value;
    by_value.add(pfc.empty() ? "no PFC" : "PFC for priority " + describe_numbers(pfc), passage);
    concerns_roce |= std::ranges::any_of(all, [&](const Passage& other) {
      const auto& theirs = other.port().pfc.value;
      const bool disjoint = std::ranges::find_first_of(pfc, theirs) == pfc.end();
      return disjoint || (other.device->classifies && other.roce.lossless &&
                          !pfc.contains(other.roce.priority));
    });
  }
  if (by_value.differ()) {
    remarks.add(
        concerns_roce ? Weight::finding : Weight::note, "pfc_priorities", by_value.nodes(),
        {concerns_roce ? "PFC priorities differ, so pauses are ignored or never sent"
                       : "PFC priorities differ, though not in one that RoCE uses",
         by_value.evidence(), "turn on PFC for the same priorities at both ends of each cable"});
  }
}

void check_priority(const std::vector<Passage>& all, Remarks& remarks) {
  std::map<int, PassagesByValue> by_dscp;
  for (const Passage& passage : all) {
    if (passage.device->classifies && passage.roce.lossless) {
      by_dscp[passage.traffic.dscp.value].add(fmt::format("priority {}", passage.roce.priority),
                                              passage);
    }
  }
  for (const auto& [dscp, by_value] : by_dscp) {
    if (by_value.differ()) {
      remarks.add(
          Weight::finding, "roce_priority", by_value.nodes(),
          {fmt::format("DSCP {} has different priorities, so a pause stops the wrong queue", dscp),
           by_value.evidence(), "map RoCE's DSCP to one priority on every device"});
    }
  }
}

void check_dscp(const std::vector<Passage>& all, Remarks& remarks) {
  PassagesByValue by_value;
  for (const Passage& passage : all) {
    if (passage.device->role == Role::nic && !passage.traffic.dscp.assumed) {
      by_value.add(fmt::format("DSCP {}", passage.traffic.dscp.value), passage);
    }
  }
  if (by_value.differ()) {
    remarks.add(Weight::finding, "roce_dscp", by_value.nodes(),
                {"NICs send RoCE with different DSCPs", by_value.evidence(),
                 "set the same traffic class on every NIC"});
  }
}

void check_dcqcn(const std::vector<Passage>& all, Remarks& remarks) {
  const bool marked = std::ranges::any_of(
      all, [](const Passage& passage) { return passage.queue().ecn.value.has_value(); });
  for (const Passage& passage : all) {
    const bool nic = passage.device->role == Role::nic;
    if (passage.port().without_dcqcn.contains(passage.roce.priority) && (marked || nic)) {
      remarks.add(marked && nic ? Weight::finding : Weight::note, "no_dcqcn", passage,
                  {fmt::format("{} does not slow down for ECN marks", passage.device->name),
                   fmt::format("DCQCN is off for priority {}", passage.roce.priority),
                   nic ? "write 1 to ecn/roce_np/enable and ecn/roce_rp/enable for that priority"
                       : "add [dcqcn] to the hosts' profile"});
    }
  }
}

}  // namespace

void check_agreement(const std::vector<Passage>& all, Remarks& remarks) {
  check_pfc(all, remarks);
  check_priority(all, remarks);
  check_dscp(all, remarks);
  check_dcqcn(all, remarks);
}

}  // namespace railyard::qos
