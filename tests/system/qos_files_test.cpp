// `railyard qos`, which needs no lab.
#include <gmock/gmock.h>

#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string sample(const std::string& name) { return "tests/unit/input/qos/files/" + name; }

TEST(QosCommand, ShowsTheQueueOnEveryKindOfDevice) {
  const json result = railyard_json({"qos", sample("sonic.json"), sample("nvue.yaml"),
                                     sample("nvue.txt"), sample("eos.cfg"), sample("nxos.cfg"),
                                     sample("mlnx_qos.txt"), sample("profile.toml")});
  EXPECT_EQ(result["findings"], json::array());
  json queues;
  for (const json& device : result["devices"]) {
    queues.push_back(device["port_groups"][0]["roce"]["queue"]);
  }
  EXPECT_EQ(queues, json({2, 3, 3, 3, 3, 1, 3}));
  const json& nvue = named(result["devices"], "nvue.txt");
  EXPECT_EQ(nvue["not_modelled"][0]["line"], 6);
  EXPECT_THAT(nvue["port_groups"][0]["assumed"].dump(), HasSubstr("pfc_priorities"));
}

TEST(QosCommand, NamesANicAndASwitchThatDisagree) {
  const Words arguments{"qos", sample("mlnx_qos.txt"), "-"};
  const std::string other_class =
      "nv set qos roce\nnv set qos pfc default-global switch-priority 4\n";
  const Finished finished = railyard(arguments, other_class);
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("RoCE with DSCP 26 lands in lossy queue 3"),
                    HasSubstr("from mlnx_qos.txt"), HasSubstr("PFC priorities differ"),
                    HasSubstr("queue 6* (strict*)"), HasSubstr("2 findings.")));
}

TEST(QosCommand, ReportsEachDeviceOfAFile) {
  const TempDir folder;
  const std::string good = read_file(sample("nxos.cfg"));
  const json result = railyard_json(
      {"qos",
       folder.write("pod.cfg", "hostname a\n" + good + "no policy-map SORT\nhostname b\n" + good)},
      1);
  EXPECT_EQ(result["devices"].size(), 2U);
  EXPECT_EQ(result["findings"].at(0)["nodes"], json({"pod.cfg:a"}));
}

TEST(QosCommand, FindingsHaveTheKeysOfAResult) {
  const json finding =
      railyard_json({"qos", sample("sonic.json"), "--cable", "300m"}, 1)["findings"].at(0);
  EXPECT_EQ(finding["kind"], "qos");
  EXPECT_EQ(finding["check"], "headroom");
  EXPECT_EQ(finding["nodes"], json({"sonic.json"}));
  for (const char* key : {"links", "direction", "ranks", "evidence", "remedy"}) {
    EXPECT_TRUE(finding.contains(key)) << key;
  }
}

TEST(QosCommand, BadInputPrintsNoResult) {
  for (const auto& [argument, message] :
       std::map<std::string, std::string>{{"absent.cfg", "absent.cfg: cannot read"},
                                          {"CMakeLists.txt", "no QoS settings of a known kind"},
                                          {"--dscp=106", "from 0 to 63"}}) {
    const Finished finished = railyard({"qos", sample("eos.cfg"), argument});
    EXPECT_EQ(finished.status, 2);
    EXPECT_EQ(finished.out, "");
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
}

TEST(QosCommand, AVendorsFileServesAsAFabricsProfile) {
  const TempDir folder;
  const fs::path fabric = folder.path() / "fabric.toml";
  write_file(fabric, "name = \"f\"\nhosts = 4\nqos = \"" + shipped(sample("nvue.yaml")) +
                         "\"\n[node_qos]\nh1 = \"" + shipped(sample("mlnx_qos.txt")) + "\"\n");
  const Finished finished = railyard({"render", fabric, "-o", folder.path() / "lab"});
  EXPECT_EQ(finished.status, 0) << finished.err;
}

}  // namespace
}  // namespace railyard
