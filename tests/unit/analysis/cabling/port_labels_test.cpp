#include <gmock/gmock.h>

#include "controller/analysis/cabling/audit.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;

class PortLabels : public testing::Test {
 protected:
  /// Plans a cable from each of the hosts' ports to the switch's next port.
  void plan(const std::vector<Port>& ports) {
    for (const Port& port : ports) {
      auto& cables = records_.plan.cables;
      cables.push_back({port, {"sw", "swp" + std::to_string(cables.size() + 1)}});
      records_.plan.nodes.insert({port.node, "sw"});
    }
  }

  /// Audits a switch whose ports see these, in order.
  CablingAudit audit(const std::vector<Port>& seen) {
    auto& neighbours = records_.dumps["sw"].neighbours;
    neighbours.clear();
    for (const auto& [node, name] : seen) {
      neighbours.push_back(
          {"swp" + std::to_string(neighbours.size() + 1), node, "", name, "ifname"});
    }
    return audit_cabling(records_);
  }

  CablingRecords records_;
};

TEST_F(PortLabels, MatchWithOneNoteAndHideNoSwap) {
  plan({{"h1", "NIC 1 port 1"}, {"h2", "NIC 1 port 1"}});
  records_.dumps["h1"].neighbours = {{"enp24", "sw", "", "swp1", "ifname"}};
  const CablingAudit right = audit({{"h1", "enp24"}, {"h2", "enp24"}});
  EXPECT_EQ(right.as_planned, 2);
  ASSERT_EQ(right.notes.size(), 1U);
  EXPECT_EQ(right.notes[0].evidence, "LLDP: \"NIC 1 port 1\" is enp24");
  records_.dumps.clear();
  const CablingAudit swapped = audit({{"h2", "enp24"}, {"h1", "enp24"}});
  ASSERT_EQ(swapped.findings.size(), 1U);
  EXPECT_EQ(swapped.findings[0].kind, FindingKind::swap);
}

TEST_F(PortLabels, AHostThatDiffersFromTheOthersIsUnchecked) {
  plan({{"h1", "P1"}, {"h1", "P2"}, {"h2", "P1"}, {"h2", "P2"}, {"h3", "P1"}, {"h3", "P2"}});
  const CablingAudit result = audit({{"h1", "ens1"},
                                     {"h1", "ens2"},
                                     {"h2", "ens1"},
                                     {"h2", "ens2"},
                                     {"h3", "ens2"},
                                     {"h3", "ens1"}});
  EXPECT_EQ(result.as_planned, 4);
  EXPECT_EQ(result.unchecked, 2);
  EXPECT_THAT(result.notes.at(1).evidence, HasSubstr("on h3, \"P1\" is ens2"));
}

TEST_F(PortLabels, ASwitchMayNameItsPortsInAnotherStyle) {
  plan({{"h1", "eth1"}, {"h2", "eth1"}, {"h3", "eth1"}});
  records_.dumps["sw"].neighbours = {{"Ethernet1", "h1", "", "eth1", "ifname"},
                                     {"Ethernet2", "h3", "", "eth1", "ifname"},
                                     {"Ethernet3", "h2", "", "eth1", "ifname"}};
  const CablingAudit result = audit_cabling(records_);
  EXPECT_EQ(result.as_planned, 1);
  EXPECT_EQ(result.unchecked, 2);
}

TEST_F(PortLabels, AnInterfacesNameIsNoLabel) {
  plan({{"h1", "enp24s0np0"}});
  EXPECT_EQ(audit({{"h1", "ens5f0"}}).findings.size(), 1U);
}

}  // namespace
}  // namespace railyard
