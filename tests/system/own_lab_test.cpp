// Labs and FRR configurations that the user brings.
#include <gmock/gmock.h>

#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Two routers joined by two cables, with numbered BGP and a host on each.
constexpr const char* topology = R"(name: mine
topology:
  defaults: { kind: linux, image: "${IMAGE:=alpine}" }
  groups:
    routers: &routers
      image: frrouting/frr
      binds: ["daemons:/etc/frr/daemons"]
  nodes:
    r1: { group: routers, binds: ["r1.conf:/etc/frr/frr.conf"] }
    r2: { <<: *routers, binds: ["daemons:/etc/frr/daemons", "r2.conf:/etc/frr/frr.conf"] }
    left:
      exec: ["ip addr add 192.168.1.2/24 dev eth1", "ip route add 192.168.0.0/16 via 192.168.1.1"]
    right:
      exec: ["sh -c 'ip addr add 192.168.2.2/24 dev eth1 && ip route add default via 192.168.2.1'"]
  links:
    - endpoints: ["left:eth1", "r1:eth1"]
    - endpoints: ["r2:eth1", "right:eth1"]
    - endpoints: ["r1:eth2", "r2:eth2"]
    - type: veth
      endpoints: [{ node: r1, interface: eth3 }, { node: r2, interface: eth3 }]
)";

std::string router_config(const std::string& own, const std::string& peer) {
  return "interface eth1\n ip address 192.168." + own +
         ".1/24\ninterface eth2\n ip address 172.16.2." + own +
         "/24\ninterface eth3\n ip address 172.16.3." + own + "/24\nrouter bgp 6500" + own +
         "\n no bgp ebgp-requires-policy\n neighbor 172.16.2." + peer +
         " remote-as external\n neighbor 172.16.3." + peer +
         " remote-as external\n address-family ipv4 unicast\n  redistribute connected\n";
}

constexpr const char* ring =
    "workload = [{ name = 'ring', collective = 'all_reduce', size = '1MiB' }]\n";

TEST(OwnLab, RunsUnchangedWithFaultsAndWarnsOfPortBlindEcmp) {
  const TempDir folder;
  folder.write("mine.clab.yml", topology);
  folder.write("daemons", "bgpd=yes\n");
  folder.write("r1.conf", router_config("1", "2"));
  folder.write("r2.conf", router_config("2", "1"));
  const auto scenario = folder.write(
      "run.toml", std::string("fabric = 'mine.clab.yml'\nhosts = ['left', 'right']\n") + ring + R"(
[[case]]
name = "slow"
faults = [{ kind = "rate", link = "right:eth1", factor = 0.5 }]
expect = { min_slowdown = 1.9, max_slowdown = 2.1 }
[[case]]
name = "crossed"
faults = [{ kind = "swap", links = ["r1:eth2", "r1:eth3"] }]
expect = { max_slowdown = 1.01 }  # Linux answers ARP for any of its addresses on any port.
[[case]]
name = "healed"
expect = { max_slowdown = 1.01 }
)");
  // Without snapshots all cases share one lab, so "healed" sees what the others left behind.
  const json result = run_scenario_file(scenario, 0, {"--no-snapshot"});
  EXPECT_EQ(result["passed"], true);
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("ECMP ignores ports on r1, r2"));
}

TEST(OwnLab, ReplacedConfigsThatDoNotConvergeNameTheNodeAndSession) {
  const TempDir folder;
  const auto fabric = folder.write(
      "fabric.toml", "name = 'gate'\nhosts = 2\nhosts_per_leaf = 1\nplanes = 1\nspines = 1\n");
  ASSERT_EQ(railyard({"render", fabric, "-o", folder.path() / "lab"}).status, 0);
  std::string config = read_file(folder.path() / "lab/leaf-a2/frr.conf");
  const std::string external = "remote-as external";
  folder.write("configs/leaf-a2.conf",
               config.replace(config.find(external), external.size(), "remote-as 65000") +
                   "no such command\n");
  const Finished finished = railyard(
      {"run", folder.write("run.toml", std::string("fabric = 'fabric.toml'\n") + ring), "-o",
       folder.path(), "--frr-configs", folder.path() / "configs", "--allow-config-errors"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err,
              AllOf(HasSubstr("leaf-a2: the BGP session with swp2"), HasSubstr("no such command")));
}

TEST(OwnLab, WhatOnlyContainerlabCanRunIsRefusedByName) {
  const TempDir folder;
  const auto lab = folder.write("vendor.clab.yml", R"(name: vendor
topology:
  nodes:
    a: { kind: linux, image: alpine }
    b: { kind: linux, image: alpine }
    sw: { kind: arista_ceos, image: ceos }
  links: [{ endpoints: ["a:eth1", "sw:eth1"] }, { endpoints: ["b:eth1", "sw:eth2"] }]
)");
  const Finished finished = railyard({"up", lab, "--hosts", "a,b"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("vendor.clab.yml:6"), HasSubstr("arista_ceos"),
                                  HasSubstr("--launcher containerlab")));
}

TEST(OwnLab, ContainerlabsOspfExampleRunsAnAllReduce) {
  const fs::path sample = fs::absolute("../shared/samples/clab/frr01/frr01.clab.yml");
  if (!fs::exists(sample)) {
    GTEST_SKIP() << "other people's samples are not beside this checkout";
  }
  const TempDir folder;
  const json result = run_scenario_file(folder.write(
      "run.toml", "fabric = '" + sample.string() + "'\nhosts = ['PC1', 'PC2', 'PC3']\n" + ring));
  EXPECT_EQ(workload_of(result, "baseline", "ring")["ranks"], 3);
  EXPECT_GT(workload_of(result, "baseline", "ring")["efficiency"], 0.9);
}

}  // namespace
}  // namespace railyard
