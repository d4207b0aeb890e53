// Files that take their own settings back, and files that hold several devices.
#include "common/text.hpp"
#include "tests/unit/input/qos/samples.hpp"

namespace railyard::qos {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct AppendedChange {
  std::string file;
  std::string lines;
};

TEST(QosNegations, EachMakesRoceLossy) {
  for (const auto& [file, lines] : std::vector<AppendedChange>{
           {"nxos.cfg", "interface Ethernet1/1\n  no priority-flow-control mode on"},
           {"nxos.cfg", "interface eth1/1-2\n  no priority-flow-control mode"},
           {"nxos.cfg", "interface Ethernet1/1\n  no service-policy input SORT"},
           {"nxos.cfg", "default interface e1/1"},
           {"nxos.cfg", "system qos\n  no service-policy type network-qos PAUSES"},
           {"nxos.cfg", "class-map type qos match-any DATA\n  no match dscp 26"},
           {"nxos.cfg", "no class-map type qos DATA"},
           {"nxos.cfg", "policy-map type qos SORT\n  no class DATA"},
           {"nxos.cfg", "policy-map type qos SORT\n  class DATA\n    set qos-group 2"},
           {"nxos.cfg", "policy-map type qos SORT\n  class DATA\n    no set qos-group 3"},
           {"nxos.cfg", "policy-map type network-qos PAUSES\nclass c-8q-nq3\nno pause pfc-cos 3"},
           {"eos.cfg", "interface Ethernet1/1\n   no service-profile GPU"},
           {"eos.cfg",
            "rail-2(config)#interface Et1/1\nrail-2(config-if-Et1/1)#default service-profile"},
           {"eos.cfg", "qos profile IDLE\ninterface Et1/1\n   service-profile IDLE"},
           {"eos.cfg", "no qos profile GPU"},
           {"eos.cfg", "qos profile GPU\n   default priority-flow-control priority 3"},
           {"eos.cfg", "interface Et1/1\n   no priority-flow-control"},
           {"dell.cfg", "interface Eth1/7\n no priority-flow-control priority 3"},
           {"dell.cfg", "interface range Eth 1/7-1/8\n no qos-map dscp-tc"},
           {"dell.cfg", "qos map dscp-tc gpu-dscp\n no dscp 26"},
           {"onyx.txt", "no dcb priority-flow-control enable force"},
           {"onyx.txt", "no dcb priority-flow-control priority 3 enable"},
           {"onyx.txt", "interface ethernet 1/5-1/8 no dcb priority-flow-control mode force"},
           {"junos.set", "delete class-of-service forwarding-classes class rdma no-loss"},
           {"junos.set", "deactivate class-of-service congestion-notification-profile pauses"},
           {"junos.conf", "delete class-of-service interfaces et-* unit * classifiers"},
           {"junos.conf",
            "delete class-of-service classifiers dscp gpu forwarding-class rdma loss-priority low "
            "code-points af31"},
           {"nvue.txt",
            "nv set qos pfc default-global switch-priority 3,4 cable-length 5\n"
            "nv unset qos pfc default-global switch-priority 3"},
           {"nvue.yaml", "- unset:\n    qos:\n      roce:"},
           {"mlnx_qos.txt", "root@gpu1:~# mlnx_qos -i rail0 --dscp2prio del,26,3"},
           {"niccli.txt", "$ niccli -dev 2 set_pfc enabled=none"}}) {
    EXPECT_TRUE(is_lossless(sample(file))) << file;
    EXPECT_FALSE(is_lossless(sample(file) + lines)) << file << ": " << lines;
  }
  EXPECT_FALSE(is_lossless(sample("junos.conf", {{"pfc;", "inactive: pfc;"}})));
}

TEST(QosNegations, TakeBackNoMoreThanTheyName) {
  for (const auto& [file, lines] : std::vector<AppendedChange>{
           {"nxos.cfg", "class-map type qos match-any DATA\n  no match dscp 24"},
           {"nxos.cfg", "policy-map type qos SORT\n  class NOTICES\n    no set qos-group 7"},
           {"nxos.cfg", "interface Ethernet1/1\n  no service-policy type qos input OTHER"},
           {"nxos.cfg",
            "interface e1/1\nno priority-flow-control mode\npriority-flow-control mode on"},
           {"eos.cfg", "priority-flow-control all off\nno priority-flow-control all off"},
           {"eos.cfg", "qos map dscp 26 28 to traffic-class 5\nno qos map dscp 26"},
           {"eos.cfg", "qos profile GPU\n   no priority-flow-control pause watchdog port timer"},
           {"junos.set", "deactivate class-of-service\nactivate class-of-service"},
           {"nvue.txt",
            "nv set qos pfc far switch-priority 4\nnv set interface swp1-9 qos pfc profile far\n"
            "nv unset interface swp1-9"}}) {
    EXPECT_TRUE(is_lossless(sample(file) + lines)) << file << ": " << lines;
  }
}

TEST(QosNegations, EachTurnsMarkingOff) {
  for (const auto& [file, lines] : std::vector<AppendedChange>{
           {"nxos.cfg",
            "policy-map type queuing OUT\n class type queuing c-out-8q-q3\n  no random-detect"},
           {"eos.cfg", "qos profile GPU\n   uc-tx-queue 3\n      no random-detect ecn"},
           {"eos.cfg", "qos profile GPU\n   no uc-tx-queue 3"},
           {"dell.cfg", "interface Eth1/7\n no queue 3 wred-policy"},
           {"dell.cfg", "qos wred-policy gpu-mark\n no ecn"},
           {"onyx.txt", "no interface ethernet 1/5-1/8 traffic-class 3 congestion-control"},
           {"junos.set",
            "delete class-of-service schedulers data explicit-congestion-notification"}}) {
    const PortQos port = first_port(sample(file) + lines);
    const Landing roce = land(port, 26, untagged);
    EXPECT_TRUE(roce.lossless) << lines;
    EXPECT_FALSE(port.queues.at(roce.queue.value).ecn.value) << lines;
  }
}

/// Describes each device of the text by its name and whether RoCE is lossless there.
Names devices_in(const std::string& text) {
  return transformed(parse_qos_devices(text, "f"), [](const Device& each) {
    return each.name +
           (land(each.roce_groups().at(0)->qos, 26, 3).lossless ? " lossless" : " lossy");
  });
}

TEST(QosDevices, ASecondDeviceDoesNotHideTheFirstOnesFault) {
  struct Pair {
    std::string first;
    std::string second;
  };
  const std::string nxos_off = sample("nxos.cfg", {{"mode on", "mode off"}});
  const auto late_name = [](const std::string& mode, const std::string& name) {
    return "nv set interface swp1 link mtu 9216\nnv set qos roce mode " + mode +
           "\nnv set system hostname " + name + "\nnv set vrf default\n";
  };
  for (const auto& [first, second] : std::vector<Pair>{
           {"hostname a\n" + nxos_off, "hostname b\n" + sample("nxos.cfg")},
           {"switchname a\n" + nxos_off, sample("eos.cfg", {{"rail-2", "b"}})},
           {"a# show run\n" + nxos_off, "b# show run\n" + sample("nxos.cfg")},
           {"hostname a\n" + sample("dell.cfg", {{"priority 3", "priority 4"}}),
            "hostname b\n" + sample("dell.cfg")},
           {late_name("lossy", "a"), late_name("lossless", "b")},
           {sample("nvue.yaml", {{"rail-1", "a"}, {"mode: lossless", "mode: lossy"}}),
            sample("nvue.yaml", {{"rail-1", "b"}})},
           {sample("junos.set", {{"rail-3", "a"}, {" no-loss", ""}}),
            sample("junos.set", {{"rail-3", "b"}})},
           {sample("junos.conf", {{"rail-3", "a"}, {" no-loss", ""}}),
            sample("junos.conf", {{"rail-3", "b"}})},
           {"a [standalone: master] (config) # roce lossy\n",
            replace_each(sample("onyx.txt"), "sw7", "b")},
           {replace_each(sample("mlnx_qos.txt", {{"0   1   0", "0   0   0"}}), "gpu1", "a"),
            sample("niccli.txt", {{"$", "[root@b tmp]#"}})}}) {
    EXPECT_THAT(devices_in(first + second), ElementsAre("f:a lossy", "f:b lossless")) << first;
  }
  const std::string banner = "!Command: show running-config ipqos\nversion 10.3(4a)\n";
  for (const auto& [first, second] : std::vector<Pair>{
           {nxos_off, sample("nxos.cfg")},
           {nxos_off, sample("eos.cfg")},
           {sample("junos.conf", {{" no-loss", ""}}),
            "system {\n}\n" + sample("junos.set", {{"set system host-name rail-3", ""}})},
           {std::string(trim(sample("junos.conf", {{" no-loss", ""}}))), sample("junos.conf")},
           {banner + nxos_off, banner + sample("nxos.cfg")},
           {sample("eos.cfg", {{"3 no-drop", "4 no-drop"}}), sample("eos.cfg")},
           {sample("sonic.json", {{R"("3": "3")", R"("3": "0")"}}), sample("sonic.json")},
           {R"({"qos": {"roce": {"mode": "lossy"}}})",
            R"({"qos": {"roce": {"mode": "lossless"}}})"},
           {"qos:\n  roce:\n    mode: lossy\n", "---\nqos:\n  roce:\n    mode: lossless\n"}}) {
    EXPECT_THAT(devices_in(first + second),
                ElementsAre(testing::EndsWith(" lossy"), testing::EndsWith(" lossless")))
        << first;
  }
}

TEST(QosDevices, ASessionMayReturnToADevice) {
  EXPECT_THAT(
      devices_in("me@laptop:~$ ssh a\ncumulus@a:mgmt:~$ nv set qos roce\n"
                 "cumulus@b:mgmt:~$ nv set qos roce\ncumulus@a:mgmt:~$ nv unset qos roce\n"),
      ElementsAre("f:a lossy", "f:b lossless"));
}

TEST(QosDevices, OneDeviceStaysOne) {
  const std::string nxos = sample("nxos.cfg");
  for (const std::string& text :
       {"switch(config)# feature lldp\n" + nxos + "switch(config)# hostname a\n" +
            "a(config)# interface e1/1\na(config-if)# mtu 9216\n",
        "!Command: show running-config ipqos\nversion 10.3(4a)\n" +
            sample("nxos.cfg", {{"interface",
                                 "!Command: show running-config interface\n"
                                 "version 10.3(4a)\ninterface"}}),
        "groups {\n re0 {\n  system {\n   host-name a-re0;\n  }\n }\n}\n" + sample("junos.conf"),
        "---\n" + sample("nvue.yaml")}) {
    EXPECT_THAT(devices_in(text), ElementsAre("f lossless")) << text;
  }
}

TEST(QosDevices, WhatCannotBeToldApartIsRefusedOrNoted) {
  expect_refusals(
      {{sample("eos.cfg") + "nv set qos roce\n", "is for Cumulus NVUE, and line 3 is for Arista"},
       {"nv set qos roce\nnv set system hostname a\nnv set system hostname b\n", "f:3: this names"},
       {sample("eos.cfg") + "hostname b\n" + sample("nxos.cfg"), "the file holds 2 devices"},
       {sample("eos.cfg") + "hostname b\nqos map dscp 99 to traffic-class 3\n", "f:27: a DSCP"}});
  EXPECT_THAT(device(sample("nxos.cfg") + "interface Ethernet1/1\n priority-flow-control mode on")
                  .assumptions,
              ElementsAre(HasSubstr("configures twice")));
}

}  // namespace
}  // namespace railyard::qos
