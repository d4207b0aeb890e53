// Dell Enterprise SONiC, Junos, Onyx and niccli, and the formats that are not read.
#include "common/text.hpp"
#include "tests/unit/input/qos/samples.hpp"

namespace railyard::qos {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(QosFiles, EachSampleIsItsVendorsAndHasNoFinding) {
  for (const auto& [name, format] :
       std::map<std::string, std::string>{{"dell.cfg", "Dell Enterprise SONiC"},
                                          {"junos.conf", "Juniper Junos"},
                                          {"junos.set", "Juniper Junos"},
                                          {"onyx.txt", "NVIDIA Onyx"},
                                          {"niccli.txt", "Broadcom niccli"}}) {
    SCOPED_TRACE(name);
    EXPECT_EQ(device(sample(name)).format, format);
    EXPECT_TRUE(is_lossless(sample(name)));
    EXPECT_THAT(first_port(sample(name)).pfc.value, ElementsAre(3));
    EXPECT_THAT(findings({sample(name), sample("mlnx_qos.txt")}), IsEmpty());
    EXPECT_THAT(unmodelled(sample(name)), IsEmpty());
  }
}

TEST(QosDell, ReadsMapsAndPoliciesWithOrWithoutIndentation) {
  const PortQos port = first_port(sample("dell.cfg"));
  EXPECT_EQ(land(port, 26, untagged).queue.value, 3);
  EXPECT_EQ(land(port, 24, untagged).queue.value, 0);
  EXPECT_EQ(port.queues[3].ecn.value, (Wred{{1'000'000}, {6'000'000}, 0.1}));
  EXPECT_EQ(port.queues[3].share.value, (Share{false, 80}));
  EXPECT_EQ(port.watchdog.value, Seconds{0.3});
  EXPECT_EQ(port.rate, 400_Gbps);
  EXPECT_EQ(first_port(replace_each(replace_each(sample("dell.cfg"), "\n ", "\n"), "\n ", "\n")),
            port);
  EXPECT_FALSE(is_lossless(sample("dell.cfg", {{"priority-group 3", "priority-group 7"}})));
}

TEST(QosDell, RoceEnableImpliesDefaults) {
  EXPECT_EQ(first_port("roce enable").pfc, (Setting<std::set<int>>{{3, 4}, true}));
  EXPECT_FALSE(is_lossless("roce enable\nno roce enable"));
}

TEST(QosJunos, BothFormsSayTheSame) {
  const Device braces = device(sample("junos.conf"));
  ASSERT_EQ(braces.groups.size(), 1U);
  const auto& [ports, port] = braces.groups[0];
  EXPECT_THAT(ports, ElementsAre("et-0/0/1", "et-0/0/2"));
  EXPECT_EQ(port, first_port(sample("junos.set")));
  EXPECT_EQ(land(port, 26, untagged).queue.value, 4);
  EXPECT_EQ(port.queues[4].ecn.value, (Wred{{200'000}, {800'000}, 0.5}));
  EXPECT_THAT(braces.assumptions, ElementsAre(HasSubstr("percentages")));
  // DSCP 24 shares the no-loss class, but the profile does not pause it.
  EXPECT_EQ(land(port, 24, untagged).queue.value, 4);
  EXPECT_FALSE(land(port, 24, untagged).lossless);
}

TEST(QosJunos, GroupsCountOnlyWhereTheyAreApplied) {
  const std::string grouped =
      replace_each(sample("junos.set", {{"et-* cong", "<et-*> cong"}}), "set class-of-service",
                   "set groups cos class-of-service");
  EXPECT_FALSE(is_lossless(grouped));
  EXPECT_TRUE(is_lossless(grouped + "set apply-groups cos"));
  EXPECT_TRUE(is_lossless(grouped + "set class-of-service apply-groups [ other cos ]"));
}

TEST(QosJunos, ReadsASessionAtAnotherLevel) {
  const std::string typed =
      replace_each(sample("junos.set"), "set class-of-service", "ops@r3# set");
  EXPECT_TRUE(is_lossless("{master:0}[edit]\nops@r3# edit class-of-service\n" +
                          typed.substr(typed.find("ops@"))));
}

TEST(QosJunos, ABundlesMembersHaveItsSettings) {
  const Device junos = device(replace_each(sample("junos.set"), "et-*", "ae1") +
                              "set interfaces et-0/0/2 ether-options 802.3ad ae1\n");
  EXPECT_THAT(junos.roce_groups().at(0)->ports, ElementsAre("et-0/0/2"));
}

TEST(QosOnyx, ReadsRangesBlocksAndTheRoceCommand) {
  const Device onyx = device(sample("onyx.txt"));
  EXPECT_THAT(onyx.groups.at(0).ports, ElementsAre("Eth1/5", "Eth1/6", "Eth1/7", "Eth1/8"));
  EXPECT_EQ(onyx.groups.at(0).qos.queues[3].ecn.value, (Wred{200_KiB, 2000_KiB, 1}));
  EXPECT_TRUE(is_lossless("roce lossless"));
  EXPECT_FALSE(is_lossless("roce lossy"));
  EXPECT_FALSE(is_lossless("roce semi-lossless\nshow roce\nRoCE mode : semi-lossless"));
  EXPECT_FALSE(is_lossless(
      "roce lossless\ninterface ethernet 1/1\nqos map dscp 26 to switch-priority 2\nexit"));
}

TEST(QosNiccli, TakesBothDscpsFromTheApplicationTable) {
  const PortQos port = first_port(
      sample("niccli.txt", {{"DSCP: 26", "DSCP: 28\nAPP#1:\nPriority: 6\nSel: 5\nDSCP: 46"}}));
  EXPECT_EQ(port.roce_dscp, 28);
  EXPECT_EQ(port.cnp_dscp, 46);
  EXPECT_EQ(port.queues[1].share.value, (Share{false, 90}));
  EXPECT_FALSE(land(port, 26, untagged).lossless);
}

TEST(QosNiccli, TheLastOutputForEachNicCounts) {
  const std::string lossy = sample("niccli.txt", {{"enabled: 3", "enabled: none"}});
  EXPECT_EQ(device(lossy + sample("niccli.txt")).groups.size(), 1U);
  const Device two = device(lossy + sample("niccli.txt", {{"-dev 2", "--dev 0000:06:00.0"}}));
  EXPECT_THAT(two.groups.at(0).ports, ElementsAre("NIC 2"));
  EXPECT_THAT(two.groups.at(1).ports, ElementsAre("NIC 0000:06:00.0"));
}

TEST(QosSonic, OneFlatKeyHidesNoTable) {
  EXPECT_TRUE(is_lossless(R"({"DSCP_TO_TC_MAP": {"M": {"26": "3"}}, "VERSIONS|DATABASE": {},
      "PORT_QOS_MAP|Ethernet8": {"dscp_to_tc_map": "M", "pfc_enable": "3"}})"));
}

TEST(QosReview, CnpsAreOnlyANoteWhereNothingMarks) {
  const std::string pfc_only =
      sample("nxos.cfg", {{"random-detect", "description"}, {"qos-group 7", "qos-group 0"}});
  EXPECT_THAT(findings({pfc_only}), IsEmpty());
  EXPECT_THAT(checks(reviewed({pfc_only}).notes), testing::Contains("cnp_behind_data"));
  EXPECT_THAT(findings({pfc_only, sample("eos.cfg")}), ElementsAre("cnp_behind_data"));
}

TEST(QosReview, SaysWhereANicsDscpComesFrom) {
  const std::string nic = sample("mlnx_qos.txt", {{"0   1   0", "0   0   1"}});
  EXPECT_THAT(reviewed({nic}).findings.at(0).finding.evidence, HasSubstr("(from cma_roce_tos)"));
  EXPECT_THAT(reviewed({nic}, {.roce_dscp = 26}).findings.at(0).finding.evidence,
              HasSubstr("(from --dscp)"));
}

TEST(QosFiles, OtherFormatsAreNamedThoughTheyShareKeywords) {
  expect_refusals(
      {{"system qos\n service-policy input type network-qos p", "f:2: this is a Dell OS10"},
       {"policy-map P\n set traffic-class 3\n end-policy-map", "Cisco IOS XR"},
       {"interface 100GE1/0/1\n dcb pfc enable mode manual\n qos trust dscp", "Huawei"},
       {"interface WGE1/0/1\n qos trust dscp\n priority-flow-control no-drop dot1p 3", "H3C"},
       {"qos trust dscp\nqos queue-profile roce", "Aruba"},
       {"set / qos interfaces interface ethernet-1/1", "SR Linux"},
       {"set class-of-service pfc-profile p code-point 3 drop false", "PicOS"},
       {"interface GigabitEthernet1/0/1\n service-policy input P\n qos trust dscp", "Cisco IOS"},
       {"Chassis ID TLV\nIEEE 8021QAZ PFC TLV\n PFC enabled: 3", "lldptool"},
       {"{\n\"openconfig-qos:qos\": {}\n}", "OpenConfig"},
       {"qos:\n  map:\n    dscp: 26", "none of NVUE's keys"},
       {"interface xe1\n qos trust dscp", "f:1: \"xe1\" is no port of EOS"}});
  EXPECT_THAT(device("qos trust dscp").assumptions, testing::Contains(HasSubstr("other vendors")));
}

TEST(QosFiles, DamagedOnesOfTheseVendorsAreRefused) {
  expect_refusals(
      {{sample("junos.conf").substr(0, 500), "ends inside the braces of \"class-of-service"},
       {sample("junos.set", {{"011010 pfc", "26 pfc"}}), "f:9: a code point must be 6 binary"},
       {sample("junos.set") + "rename class-of-service schedulers data to x", "cannot follow"},
       {sample("dell.cfg", {{"1000", "9000"}}), "f:2: the ECN minimum"},
       {sample("onyx.txt", {{"1/8", "1/99999"}}), "more than 4096 interfaces"},
       {sample("niccli.txt").substr(0, 120), "ends before its PFC TLV"}});
}

}  // namespace
}  // namespace railyard::qos
