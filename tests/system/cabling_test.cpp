// `cabling` on the files that `render` wrote, and dumps such as lldpd writes.
#include <gmock/gmock.h>

#include "common/text.hpp"
#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;

/// Each of `neighbours` is "PORT NODE PORT". As lldpd does by default, a port's id is its address.
std::string dump_of(const Words& neighbours) {
  json interfaces = json::array();
  for (const std::string& neighbour : neighbours) {
    const Words words = split(neighbour, ' ');
    const json id{{"type", "mac"}, {"value", "52:54:00:00:00:01"}};
    json& entry = interfaces.emplace_back()[words[0]];
    entry["chassis"][words[1] + ".pod.example"]["id"] = id;
    entry["port"] = {{"id", id}, {"descr", words[2]}};
  }
  return json{{"lldp", {{"interface", interfaces}}}}.dump(2);
}

TEST(Cabling, RightCablesPassAndTheRestAreCountedAsUnchecked) {
  const TempDir dumps;
  dumps.write("h1.json", dump_of({"r0a leaf-a1 swp1", "r0b leaf-b1 swp1", "eth0 oob swp3"}));
  const Finished finished =
      railyard({"cabling", "topologies/dual-plane.toml", "--lldp", dumps.path()});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("2 of 24 cables as planned"));
  EXPECT_THAT(finished.out, HasSubstr("22 cables not checked"));
}

TEST(Cabling, EveryRenderedPlanGivesTheSameFindings) {
  const TempDir dumps;
  const std::string host = dumps.write("one", dump_of({"r0a leaf-b1 swp2", "r0b leaf-a1 swp2"}));
  const std::string spine = dumps.write("two", dump_of({"swp1 leaf-a1 swp5", "swp7 h8 r9a"}));
  for (const std::string plan : {".toml", "/cabling.dot", "/cabling.csv", "/dual-plane.clab.yml"}) {
    const json findings = railyard_json(
        {"cabling", "topologies/dual-plane" + plan, "--lldp", "h2=" + host, "SPINE-A1=" + spine},
        1)["findings"];
    ASSERT_EQ(findings.size(), 3U) << plan;
    EXPECT_EQ(findings[0]["kind"], "swap");
    EXPECT_EQ(findings[0]["remedy"], "exchange the plugs in h2:r0a and h2:r0b");
    EXPECT_EQ(findings[1]["kind"], "missing");
    EXPECT_EQ(findings[1]["links"][0], json::array({"leaf-a2:swp5", "spine-a1:swp2"}));
    EXPECT_EQ(findings[2]["kind"], "unexpected");
    EXPECT_EQ(findings[2]["links"][0], json::array({"h8:r9a", "spine-a1:swp7"}));
  }
}

TEST(Cabling, BadArgumentsAreExitTwo) {
  const TempDir dumps;
  const std::string file = dumps.write("h1.json", dump_of({}));
  for (const auto& [arguments, message] : std::map<Words, std::string>{
           {{}, "--lldp is required"},
           {{"--lldp", "h1"}, "write NODE=FILE"},
           {{"--lldp", "h1=absent.json"}, "cannot read the file"},
           {{"--lldp", "leaf-a9=" + file}, "did you mean \"leaf-a1\""},
           {{"--lldp", file, "--lldp", "H1=" + file}, "h1 already has the dump"}}) {
    Words words{"cabling", "topologies/dual-plane.toml"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const Finished finished = railyard(words);
    EXPECT_EQ(finished.status, 2) << message;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace railyard
