#include "controller/analysis/cabling/sightings.hpp"

#include <gmock/gmock.h>

#include "controller/input/cabling/cabling_files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;

LldpDump dump_from(const std::string& text) {
  const TempDir folder;
  return read_lldp_dump(folder.write("dump.json", text));
}

std::string fields_of(const LldpDump& dump) {
  std::string text;
  for (const Advertisement& said : dump.neighbours) {
    text += said.local_port + "|" + said.system_name + "|" + said.chassis_id + "|" + said.port_id +
            "|" + said.port_id_type + "|" + said.port_description + ";";
  }
  return text;
}

TEST(LldpDumps, EveryShapeGivesTheSameNeighbour) {
  const std::string fields = R"({"chassis": {"name": {"id": {"type": "mac", "value": "m"}}},
      "port": {"id": {"type": "local", "value": 7}, "descr": "q1"}})";
  const std::string one = "p1|name|m|7|local|q1;";
  const auto with = [](const std::string& all) {
    return R"({"lldp": {"interface": )" + all + "}}";
  };
  const std::string named = "\"p1\": " + fields;
  EXPECT_EQ(fields_of(dump_from(with("{" + named + "}"))), one);
  EXPECT_EQ(fields_of(dump_from(with("[{" + named + "}, {" + named + "}]"))), one + one);
  EXPECT_EQ(fields_of(dump_from(with("{" + named + ", " + named + "}"))), one + one);
  EXPECT_EQ(fields_of(dump_from("a$ lldpctl -f json\n" + with("{" + named + "}") + "\na$ ")), one);
  EXPECT_EQ(fields_of(dump_from(R"({"lldp": [{"interface": [{"name": "p1",
      "chassis": [{"id": [{"type": "mac", "value": "m"}], "name": [{"value": "name"}]}],
      "port": [{"id": [{"type": "local", "value": "7"}], "descr": [{"value": "q1"}]}]}]}]})")),
            one);
  EXPECT_EQ(fields_of(dump_from(with(R"({"p1": {"chassis": {"id": {"value": "m"}}}})"))),
            "p1||m|||;");
  EXPECT_EQ(fields_of(dump_from(R"({"lldp": {}})")), "");
  EXPECT_EQ(fields_of(dump_from(R"({"lldp": [{}]})")), "");
}

TEST(LldpDumps, ReadsBothFormsOfEos) {
  EXPECT_EQ(fields_of(dump_from(R"({"lldpNeighbors": [
      {"port": "Ethernet1", "neighborDevice": "h1", "neighborPort": "ens1", "ttl": 120},
      {"port": "Ethernet2", "neighborDevice": "h2", "neighborPort": "0200.0000.00a1"}]})")),
            "Ethernet1|h1||ens1||;Ethernet2|h2||02:00:00:00:00:a1|mac|;");
  EXPECT_EQ(fields_of(dump_from(R"({"result": [{"lldpNeighbors": {
      "Ethernet1": {"lldpNeighborInfo": [{"systemName": "h1", "chassisId": "0200.0000.0001",
          "neighborInterfaceInfo": {"interfaceIdType": "interfaceName",
                                    "interfaceId": "\"ens1\"", "interfaceDescription": "up"}}]},
      "Ethernet2": {"lldpNeighborInfo": []}}}]})")),
            "Ethernet1|h1|02:00:00:00:00:01|ens1|ifname|up;");
}

TEST(LldpDumps, OtherFilesAreRefused) {
  for (const BadInput& bad : std::vector<BadInput>{
           {"", "holds no JSON object"},
           {"lldp.eth1.via=LLDP\n", "save the output of `lldpctl -f json`"},
           {R"({"neighbours": []})", "no \"lldp\" key"},
           {R"({"lldpNeighbors": [{"ttl": 120}]})", "a neighbour lacks"},
           {R"({"TABLE_nbor": {}})", "NX-OS"},
           {R"({"lldp": {"ports": []}})", "no \"interface\" key"},
           {R"({"lldp": {"interface": {"p1": 3}}})", "\"p1\" lacks"},
           {"$ lldpctl\n{\n\"lldp\": {", ":3: the JSON is cut short"},
       }) {
    EXPECT_THAT(refusal([&] { dump_from(bad.text); }), HasSubstr(bad.message)) << bad.text;
  }
}

class MatchToPlan : public testing::Test {
 protected:
  /// What the leaf sees, in the plan's names, with a "?" for each note.
  std::string seen(const std::vector<Advertisement>& neighbours) {
    dumps_["leaf"] = {.neighbours = neighbours};
    const Sightings sightings = match_to_plan(plan_, dumps_);
    std::string text;
    for (const auto& [port, peer] : sightings.lldp.neighbours) {
      text += port.node == "leaf" ? port.name + " " + to_string(peer) + ";" : "";
    }
    return text + std::string(sightings.notes.size(), '?');
  }

  CablingPlan plan_{.cables = {{{"h1", "eth1"}, {"leaf", "Ethernet0"}},
                               {{"h1", "eth2"}, {"leaf", "Ethernet4"}},
                               {{"h2", "eth1"}, {"leaf", "Ethernet8"}}},
                    .nodes = {"h1", "h2", "leaf"}};
  LldpDumps dumps_;
  const std::string mac_ = "02:00:00:00:00:01";
};

TEST_F(MatchToPlan, ADescriptionNamesAPortWhoseIdDoesNot) {
  EXPECT_EQ(seen({{"Et0", "H1.example", "", mac_, "mac", "eth1"},
                  {"Et4", "h1", "", "1", "local", "Interface   3 as eth2"},
                  {"Et8", "h2", "", mac_, "mac", "eth7"}}),
            "Ethernet0 h1:eth1;Ethernet4 h1:eth2;Ethernet8 h2:eth7;");
}

TEST_F(MatchToPlan, AStaleDescriptionHidesNoMiswireUnlessThePlanAsksForIt) {
  const std::vector<Advertisement> neighbours{{"Ethernet0", "h1", "", "eth9", "ifname", "eth1"}};
  EXPECT_EQ(seen(neighbours), "Ethernet0 h1:eth9;");
  plan_.described.insert({"h1", "eth1"});
  EXPECT_EQ(seen(neighbours), "Ethernet0 h1:eth1;");
}

TEST_F(MatchToPlan, ABareAddressIsLookedUpOrElseNoted) {
  const std::vector<Advertisement> neighbours{{"Ethernet0", "h1", "", mac_, "mac", "to leaf"}};
  EXPECT_EQ(seen(neighbours), "Ethernet0 h1:eth1;?");
  EXPECT_EQ(seen({{"Ethernet0", "h2", "", mac_, "mac"}}), "Ethernet0 h2:" + mac_ + ";");
  dumps_["h1"] = {.neighbours = {{"eth2", "leaf", "", "Ethernet0", "ifname"}}};
  EXPECT_EQ(seen(neighbours), "Ethernet0 h1:eth2;");
  dumps_.clear();
  plan_.macs[mac_] = {"h1", "eth2"};
  EXPECT_EQ(seen(neighbours), "Ethernet0 h1:eth2;");
}

TEST_F(MatchToPlan, ANamelessChassisIsKnownFromItsOtherPorts) {
  EXPECT_EQ(seen({{"Ethernet0", "h1", mac_, "eth1", "ifname"},
                  {"Ethernet8", "", mac_, "eth2", "ifname"}}),
            "Ethernet0 h1:eth1;Ethernet8 h1:eth2;");
  EXPECT_EQ(seen({{"Ethernet0", "", mac_, "eth1", "ifname"}}), "Ethernet0 h1:eth1;?");
  EXPECT_EQ(seen({{"Ethernet0", "", mac_, "eth2", "ifname"}}), "Ethernet0 " + mac_ + ":eth2;");
}

TEST_F(MatchToPlan, GuestsBesideANeighbourAreLeftOutAndPlannedNodesAreNot) {
  const Advertisement host{"Ethernet0", "h1", "", "eth1", "ifname"};
  EXPECT_EQ(seen({host,
                  host,
                  {"Ethernet0", "vm", "", "eth0", "ifname"},
                  {"Ethernet0", "", mac_, mac_, "mac"}}),
            "Ethernet0 h1:eth1;?");
  EXPECT_EQ(seen({host, {"Ethernet0", "h2", "", "eth1", "ifname"}}),
            "Ethernet0 h1:eth1;Ethernet0 h2:eth1;");
}

TEST_F(MatchToPlan, AManagementPortCountsOnlyInAPlannedPort) {
  EXPECT_EQ(seen({{"eth0", "oob", "", "ge-0/0/1", "ifname"}, {"eth0", "h1", "", "eth0", "ifname"}}),
            "?");
  EXPECT_EQ(seen({{"eth0", "h1", "", "eth1", "ifname"}}), "eth0 h1:eth1;");
  EXPECT_EQ(seen({{"Ethernet12", "stranger", "", "eth0", "ifname"}}), "Ethernet12 stranger:eth0;");
}

}  // namespace
}  // namespace railyard
