#include "controller/input/qos/vendors.hpp"

#include <regex>

#include "tests/unit/input/qos/samples.hpp"

namespace railyard::qos {
namespace {

using testing::ElementsAre;

int queue_of(const std::string& text, int dscp = 26) {
  return land(first_port(text), dscp, dscp / 8).queue.value;
}

TEST(QosSonic, FollowsTheMapsAndBuffers) {
  const Device sonic = device(sample("sonic.json"));
  ASSERT_EQ(sonic.groups.size(), 1U);
  const auto& [ports, port] = sonic.groups[0];
  EXPECT_THAT(ports, ElementsAre("Ethernet0", "Ethernet8"));
  const Landing roce = land(port, 26, untagged);
  EXPECT_EQ(roce.queue.value, 2);
  EXPECT_TRUE(roce.lossless);
  EXPECT_FALSE(land(port, 24, untagged).lossless);
  EXPECT_EQ(port.queues[2].ecn.value, (Wred{{200'000}, {800'000}, 0.1}));
  EXPECT_EQ(port.queues[2].share.value, (Share{false, 60}));
  EXPECT_TRUE(port.queues[7].share.value.strict);
  // An alpha of 1/8 lets one port take a ninth of the pool.
  EXPECT_EQ(port.classes[3].thresholds, (Thresholds{Bytes{2'000'000}, {}, Bytes{120'000}, true}));
  EXPECT_EQ(port.rate, 400_Gbps);
  EXPECT_EQ(port.cable_metres, 40);
  EXPECT_EQ(port.watchdog.value, Seconds{0.2});
  EXPECT_THAT(unmodelled(sample("sonic.json")),
              ElementsAre("pir in table SCHEDULER", "table BUFFER_QUEUE"));
}

TEST(QosSonic, ThePriorityGroupDecidesWhatIsLossless) {
  EXPECT_FALSE(is_lossless(sample("sonic.json", {{R"("3": "3")", R"("3": "0")"}})));
}

TEST(QosSonic, ReadsADumpOfTheDatabase) {
  EXPECT_TRUE(is_lossless(R"({"DSCP_TO_TC_MAP|M": {"type": "hash", "value": {"26": "4"}},
      "PORT_QOS_MAP|Ethernet0": {"dscp_to_tc_map": "M", "pfc_enable": "4"}})"));
}

TEST(QosNvue, BothFormsSayTheSame) {
  const Device commands = device(sample("nvue.txt"));
  const Device yaml = device(sample("nvue.yaml"));
  EXPECT_THAT(commands.groups.at(0).ports, ElementsAre("swp1", "swp2", "swp5", "swp7s0", "swp7s1"));
  EXPECT_EQ(commands.groups.at(0).ports, yaml.groups.at(0).ports);
  EXPECT_EQ(commands.groups.at(0).qos, yaml.groups.at(0).qos);
  EXPECT_EQ(commands.groups.at(0).qos.queues[3].ecn.value, (Wred{{90'000}, {1'500'000}, 1}));
  EXPECT_EQ(commands.groups.at(0).qos.watchdog.value, Seconds{0.3});
  EXPECT_THAT(unmodelled(sample("nvue.yaml")),
              ElementsAre("qos traffic-pool roce-lossless memory-percent 70"));
}

TEST(QosNvue, TheRoceModeImpliesDefaultsWhichAreMarked) {
  const PortQos port = first_port("nv set qos roce");
  EXPECT_EQ(port.pfc, (Setting<std::set<int>>{{3}, true}));
  EXPECT_TRUE(port.queues[3].ecn.assumed);
  EXPECT_TRUE(port.queues[6].share.value.strict);
  EXPECT_EQ(queue_of("nv set qos roce", 40), 0);
  EXPECT_TRUE(is_lossless(R"({"qos": {"roce": {"state": "enabled"}}})"));
  EXPECT_FALSE(is_lossless("nv set qos roce mode lossy"));
  EXPECT_FALSE(is_lossless("nv set qos roce enable off\nnv set qos roce mode lossless"));
  EXPECT_FALSE(is_lossless("nv set qos roce\nnv unset qos roce"));
  EXPECT_FALSE(is_lossless("nv set system hostname a\n# nv set qos roce"));
  EXPECT_FALSE(is_lossless("nv set qos roce\nnv set qos pfc default-global tx disable"));
}

TEST(QosNvue, ProfilesOverrideTheDefaults) {
  const Device nvue = device(
      "cumulus@leaf:~$ nv set qos roce\n"
      "nv set qos mapping default-global dscp 26,28 switch-priority 2\n"
      "nv set qos egress-queue-mapping default-global switch-priority 2 traffic-class 3\n"
      "nv set qos pfc far switch-priority 2\n"
      "nv set qos pfc far xoff-threshold 30000 port-buffer 80000\n"
      "nv set interface swp1-3 qos pfc profile far\n"
      "nv unset interface swp2 qos pfc\n");
  const auto& [ports, port] = nvue.groups.at(0);
  EXPECT_THAT(ports, ElementsAre("swp1", "swp3"));
  EXPECT_THAT(port.pfc.value, ElementsAre(2));
  EXPECT_EQ(land(port, 28, untagged).queue.value, 3);
  EXPECT_EQ(port.classes[2].thresholds.headroom, Bytes{50'000});
  EXPECT_THAT(nvue.groups.at(1).qos.pfc.value, ElementsAre(3));
}

TEST(QosEos, AppliesAProfileToItsPorts) {
  const PortQos port = first_port(sample("eos.cfg"));
  EXPECT_THAT(port.pfc.value, ElementsAre(3));
  EXPECT_EQ(port.queues[3].ecn.value, (Wred{200_KiB, 1_MiB, 0.2}));
  EXPECT_EQ(port.queues[3].share.value, (Share{false, 90}));
  EXPECT_FALSE(port.queues[1].share.value.strict);
  EXPECT_TRUE(port.queues[6].share.value.strict);
  EXPECT_EQ(land(port, 0, untagged).queue.value, 1);
  EXPECT_EQ(port.watchdog.value, Seconds{0.2});
  EXPECT_THAT(unmodelled(sample("eos.cfg")), ElementsAre("mc-tx-queue 3", "bandwidth percent 5"));
}

TEST(QosEos, TimesCountAtThePortsSpeed) {
  const PortQos port = first_port(sample("eos.cfg", {{"200 kbytes", "2 microseconds"}}));
  EXPECT_EQ(port.queues[3].ecn.value->kmin, Bytes{100'000});
}

TEST(QosEos, TrustAndPfcDependOnThePort) {
  EXPECT_EQ(queue_of(sample("eos.cfg", {{"no switchport", "switchport mode access"}})), 1);
  EXPECT_TRUE(
      land(first_port(sample("eos.cfg", {{"no switchport", "switchport mode trunk"}})), 26, 3)
          .needs_tag);
  EXPECT_FALSE(is_lossless(sample("eos.cfg") + "priority-flow-control all off"));
  EXPECT_FALSE(is_lossless(sample("eos.cfg", {{"priority-flow-control on", ""}})));
  EXPECT_FALSE(
      is_lossless(sample("eos.cfg", {{"speed 400g-8", "priority-flow-control priority 3 drop"}})));
}

TEST(QosEos, APolicyMapGoesBeforeTheDscpMap) {
  const std::string text = sample("eos.cfg", {{"speed 400g-8", "channel-group 9 mode active"}}) +
                           "interface Port-Channel9\n   service-policy type qos input IN\n"
                           "ip access-list RDMA\n   10 deny ip any any dscp 8\n"
                           "   20 permit udp any any eq 4791\n"
                           "class-map type qos match-any RDMA\n   match ip access-group RDMA\n"
                           "policy-map type quality-of-service IN\n   class RDMA\n"
                           "      set traffic-class 5\n";
  EXPECT_EQ(queue_of(text), 5);
  EXPECT_EQ(queue_of(text, 8), 0);
}

TEST(QosNxos, JoinsTheThreeKindsOfPolicy) {
  const PortQos port = first_port(sample("nxos.cfg"));
  EXPECT_TRUE(land(port, 26, untagged).lossless);
  EXPECT_EQ(land(port, 48, untagged).queue.value, 7);
  EXPECT_EQ(land(port, 25, untagged).queue.value, 0);
  EXPECT_EQ(port.queues[3].ecn.value, (Wred{100_KiB, 900_KiB, 0.05}));
  EXPECT_EQ(port.queues[3].share.value, (Share{false, 70}));
  EXPECT_THAT(unmodelled(sample("nxos.cfg")), ElementsAre("queue-limit dynamic 6"));
}

TEST(QosNxos, APolicyCountsOnlyWhereItIsApplied) {
  EXPECT_FALSE(is_lossless(sample("nxos.cfg", {{"service-policy type network-qos PAUSES", ""}})));
  EXPECT_FALSE(is_lossless(sample("nxos.cfg", {{"service-policy type qos input SORT", ""}})));
  EXPECT_FALSE(is_lossless(sample("nxos.cfg", {{"mode on", "mode auto"}})));
  EXPECT_FALSE(is_lossless(sample("nxos.cfg", {{"c-8q-nq3", "c-8q-nq4"}})));
  EXPECT_EQ(land(first_port(sample("nxos.cfg", {{"pfc-cos 3", "pfc-cos 5"}})), 26, 3).priority, 5);
}

TEST(QosSwitches, PastedTextNeedsNoIndentation) {
  for (const char* name : {"eos.cfg", "nxos.cfg"}) {
    for (const char* start : {"\n", "\nleaf(config-if)# "}) {
      const std::string pasted = std::regex_replace("\n" + sample(name), std::regex("\n *"), start);
      EXPECT_EQ(first_port(pasted), first_port(sample(name))) << name << start;
    }
  }
}

TEST(QosNic, ReadsASession) {
  const PortQos port = first_port(sample("mlnx_qos.txt"));
  EXPECT_EQ(port.roce_dscp, 26);
  EXPECT_THAT(port.pfc.value, ElementsAre(3));
  EXPECT_EQ(port.classes[3].queue.value, 1);
  EXPECT_EQ(port.queues[1].share.value, (Share{false, 80}));
  EXPECT_EQ(port.cable_metres, 10);
  EXPECT_THAT(unmodelled(sample("mlnx_qos.txt")),
              ElementsAre("tc: 2 ratelimit: 10.0 Gbps, tsa: strict"));
}

TEST(QosNic, TheDevicesTrafficClassOverridesRdmaCm) {
  for (const char* line :
       {"echo 160 > /sys/class/infiniband/mlx5_0/tc/1/traffic_class\n", "Global tclass=162\n"}) {
    EXPECT_EQ(first_port(line + sample("mlnx_qos.txt")).roce_dscp, 40);
  }
}

TEST(QosNic, TheLastOutputForEachInterfaceCounts) {
  const std::string lossy = sample("mlnx_qos.txt", {{"0   1   0", "0   0   0"}});
  EXPECT_EQ(device(lossy + sample("mlnx_qos.txt")).groups.size(), 1U);
  EXPECT_TRUE(is_lossless(lossy + sample("mlnx_qos.txt")));
  EXPECT_EQ(device(lossy + sample("mlnx_qos.txt", {{"rail0", "rail1"}})).groups.size(), 2U);
}

TEST(QosFiles, MessagesListEveryVendor) {
  EXPECT_EQ(known_formats(),
            "SONiC, NVUE, EOS, NX-OS, Onyx or Junos configuration, Dell SONiC commands, mlnx_qos "
            "or niccli output, or a profile");
  expect_refusals(
      {{"Dear reader",
        "give a SONiC config_db.json, NVUE's YAML or \"nv set\" commands, an EOS, NX-OS or Onyx "
        "running-config, a Junos configuration, Dell Enterprise SONiC's running-configuration, the "
        "output of mlnx_qos or niccli, or a Railyard profile"}});
}

TEST(QosFiles, TheStrongestMatchReadsAFile) {
  const auto vendor = [](const std::string& text, const std::string& file = "f") {
    return vendor_of({file, text, lines_of(text, file)}).name;
  };
  EXPECT_EQ(vendor("qos trust dscp\nsystem qos"), "Arista EOS");
  EXPECT_EQ(vendor("qos trust dscp\nsystem qos\nfeature lldp"), "Cisco NX-OS");
  EXPECT_EQ(vendor("qos trust dscp\nnv set qos roce\nPFC configuration:"), "Cumulus NVUE");
  EXPECT_EQ(vendor("{\"PORT\": {}}"), "SONiC");
  EXPECT_EQ(vendor("{\"qos\": {}}"), "Cumulus NVUE");
  EXPECT_EQ(vendor("format = 1\nsystem qos"), "Cisco NX-OS");
  EXPECT_EQ(vendor("format = 1\nsystem qos", "f.toml"), "Railyard profile");
}

TEST(QosFiles, BadOnesAreRefusedWithTheirPlace) {
  expect_refusals(
      {{"\n", "f: the file is empty"},
       {"Dear reader", "no QoS settings of a known kind"},
       {"system qos\ntrust-map dscp default", "f:2: this is a Dell OS10 configuration"},
       {R"({"cases": []})", "none of SONiC's QoS tables"},
       {sample("sonic.json").substr(0, 300), "the JSON is cut short"},
       {sample("sonic.json", {{R"("26": "3")", R"("64": "3")"}}), "from 0 to 63, not \"64\""},
       {sample("nvue.txt", {{"mode lossless", "mode losless"}}), "f:4: the RoCE mode must be"},
       {sample("nvue.txt", {{"90000", "9000000"}}), "f:5: the ECN minimum"},
       {sample("nvue.txt", {{"swp1-2", "swp1-99999999"}}), "more than 4096 interfaces"},
       {sample("eos.cfg", {{"priority 3", "priority 9"}}), "f:5: a priority must be"},
       {sample("nxos.cfg", {{"100 kbytes", "many kbytes"}}), "f:15: minimum-threshold must be"},
       {"Priority trust state: dscp", "ends before its PFC configuration"},
       {sample("mlnx_qos.txt", {{"1   0   0   0   0", "1"}}), "f:11: PFC for priority 4"}});
}

}  // namespace
}  // namespace railyard::qos
