// A host's routes, addresses, firewall and carrier govern its RDMA traffic, as they do on hardware.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* save_routes =
    "ip -4 route save table all dev r0a scope global >/tmp/routes; ";
constexpr const char* restore_routes = "ip route restore </tmp/routes";

/// Two hosts of two rails, whose four ports share one leaf.
class RealHosts : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    const TempDir folder;
    lab.emplace("real", Words{folder.write("real.toml",
                                           "name = 'real'\nhosts = 2\nrails = 2\nlayout = 'tor'\n"
                                           "planes = 1\nspines = 0\n")});
  }
  static void TearDownTestSuite() { lab.reset(); }
  void SetUp() override { ASSERT_EQ(lab->started.status, 0) << lab->started.err; }

  static std::string shell(const std::string& host, const std::string& script) {
    const Finished finished = lab->exec(host, {"sh", "-ec", script});
    EXPECT_EQ(finished.status, 0) << script << '\n' << finished.out << finished.err;
    return finished.out;
  }

  /// Returns "ok" or "failed".
  static std::string job() {
    const Finished finished = railyard(lab->on({"bench", "size=128KiB", "--json"}));
    EXPECT_LE(finished.status, 1) << finished.err;
    return workload_of(json::parse(finished.out), "bench", "all_reduce").at("status");
  }

  /// Returns the diagnosis's sentence on a job that must fail.
  static std::string why_the_job_fails(const std::string& more = "qps=1") {
    const json result = railyard_json(lab->on({"bench", "size=128KiB", more, "--diagnose"}), 1);
    return result.at("cases").at(0).at("explanation");
  }

  static std::string address_of(const std::string& port) {
    for (const json& entry : json(railyard_json(lab->on({"status"})).at("ports"))) {
      if (entry.at("port") == port) {
        return entry.at("address");
      }
    }
    return "";
  }

  static inline std::optional<UpLab> lab;
};

TEST_F(RealHosts, TwoRailsOfOneHostTalkThroughTheLeaf) {
  const json result = railyard_json(lab->on({"bench", "size=128KiB", "hosts=h1"}));
  EXPECT_GE(link_bytes(result["cases"][0], "h1:r0a", "leaf-a1:"), 128 * 1024);
}

TEST_F(RealHosts, AJobNeedsTheHostsRoute) {
  shell("h2", std::string(save_routes) + "ip -4 route flush table all dev r0a scope global");
  EXPECT_THAT(why_the_job_fails(), HasSubstr("failed because h2 has no route by r0a to"));
  shell("h2", restore_routes);
  EXPECT_EQ(job(), "ok");
}

TEST_F(RealHosts, AJobObeysPolicyRules) {
  const std::string rule = "pref 100 from " + address_of("h2:r0a") + " prohibit";
  shell("h2", "ip rule add " + rule);
  EXPECT_THAT(why_the_job_fails(), HasSubstr("failed because h2 has no route by r0a to"));
  shell("h2", "ip rule del " + rule);
  EXPECT_EQ(job(), "ok");
}

TEST_F(RealHosts, AFirewallStopsRoce) {
  shell("h2",
        "nft 'add table inet wall; add chain inet wall in { type filter hook input priority 0; }; "
        "add rule inet wall in udp dport 4791 drop'");
  EXPECT_THAT(why_the_job_fails(), HasSubstr("failed because h2 drops RoCE that comes in by r0a"));
  shell("h2", "nft delete table inet wall");
  EXPECT_EQ(job(), "ok");
}

TEST_F(RealHosts, AnAddressThatIsPutBackWorksAgain) {
  const std::string address = address_of("h2:r0a");
  const auto gids = [] { return shell("h2", "ibv_devinfo -v -d real-h2-r0a | grep GID"); };
  EXPECT_THAT(gids(), HasSubstr(address));
  shell("h2", std::string(save_routes) + "ip -4 address flush dev r0a");
  EXPECT_THAT(gids(), Not(HasSubstr(address)));
  EXPECT_EQ(job(), "failed");
  shell("h2", "ip address add " + address + "/31 dev r0a; " + restore_routes);
  EXPECT_EQ(job(), "ok");
}

TEST_F(RealHosts, AnAddressThatComesBackAtAnotherGidIndexIsNamed) {
  const std::string add_own = "ip address add " + address_of("h2:r0a") + "/31 dev r0a; ";
  const std::string flush = "ip -4 address flush dev r0a; sleep 1; ";
  shell("h2", save_routes + flush + "ip address add 192.0.2.1/32 dev r0a; sleep 1; " + add_own +
                  "sleep 1; ip address del 192.0.2.1/32 dev r0a; " + restore_routes);
  EXPECT_THAT(why_the_job_fails("gid_index=1"),
              HasSubstr("but the address of h2:r0a has moved to index 2"));
  EXPECT_EQ(job(), "ok");
  shell("h2", flush + add_own + restore_routes);
}

TEST_F(RealHosts, TheDeviceFollowsTheCarrierAndOutlivesAMiswire) {
  const auto state = [] { return shell("h1", "rdma link show real-h1-r0a/1"); };
  railyard_json(lab->on({"inject", "down", "link=h1:r0a"}));
  EXPECT_THAT(state(), HasSubstr("state DOWN"));
  railyard_json(lab->on({"heal"}));
  railyard_json(lab->on({"inject", "swap", "links=h1:r0a,h2:r0a"}));
  EXPECT_THAT(state(), AllOf(HasSubstr("state ACTIVE"), HasSubstr("netdev r0a")));
  EXPECT_EQ(job(), "failed");
  railyard_json(lab->on({"heal"}));
  EXPECT_EQ(job(), "ok");
}

TEST_F(RealHosts, ProgramsConnectThroughRdmaCm) {
  const std::string server = address_of("h2:r0a");
  shell("h2", "setsid rping -s -C 3 -a " + server + " >/dev/null 2>&1 & sleep 1");
  EXPECT_THAT(shell("h1", "rping -c -v -C 3 -a " + server), HasSubstr("rdma-ping-2"));
  const std::string perftest = "ib_write_bw -R --iters 5 --qp-timeout 20 ";
  shell("h2", "setsid " + perftest + "-d real-h2-r0a >/dev/null 2>&1 & sleep 1");
  EXPECT_THAT(shell("h1", perftest + "-d real-h1-r0a " + server), HasSubstr(" 65536 "));
}

TEST(BgpHosts, OverIpv6AJobOutlivesAShortOutageButNeedsItsRoutes) {
  const TempDir folder;
  folder.write("bgp.toml",
               "name = 'bgp'\nhosts = 2\nrails = 2\nlayout = 'tor'\nplanes = 1\nspines = 0\n"
               "address_family = 'ipv6'\nhost_routing = 'bgp'\n");
  const json result = run_scenario_file(folder.write("run.toml", R"(
fabric = "bgp.toml"
diagnose = false
workload = [{ name = "ring", collective = "all_reduce", size = "1MiB", iterations = 3 }]
[[case]]
name = "outage"
faults = [{ kind = "down", link = "h1:r0a", at = "500ms", duration = "3s" }]
[[case]]
name = "no-routes"
faults = [{ kind = "config", node = "h1", vtysh = ["no router bgp"] }]
expect = { status = "failed" }
)"));
  EXPECT_GT(workload_of(result, "outage", "ring")["retransmits"], 0);
}

TEST(ArpFlux, OnePortAnswersForBothAddressesOfASubnet) {
  const TempDir folder;
  folder.write("flux.clab.yml", R"(name: flux
topology:
  defaults: { kind: linux, image: "debian:13" }
  nodes:
    sw:
      exec:
        - ip link add br0 up type bridge
        - sh -c 'for port in p1 p2 p3 p4; do ip link set $port master br0; done'
    n1: { exec: [ip addr add 10.9.0.11/24 dev r0a, ip addr add 10.9.0.12/24 dev r1a] }
    n2: { exec: [ip addr add 10.9.0.21/24 dev r0a, ip addr add 10.9.0.22/24 dev r1a] }
  links:
    - endpoints: ["n1:r0a", "sw:p1"]
    - endpoints: ["n1:r1a", "sw:p2"]
    - endpoints: ["n2:r0a", "sw:p3"]
    - endpoints: ["n2:r1a", "sw:p4"]
)");
  const UpLab lab("flux", {folder.path() / "flux.clab.yml", "--hosts", "n1,n2"});
  ASSERT_EQ(lab.started.status, 0) << lab.started.err;
  EXPECT_THAT(lab.started.err, HasSubstr("ARP flux on n1, n2"));
  // Each port should receive as much as any other.
  const auto most_over_least = [&] {
    const json outcome =
        railyard_json(lab.on({"bench", "collective=all_to_all", "size=1MiB"}))["cases"][0];
    const auto [least, most] =
        std::minmax({link_bytes(outcome, "sw:", "n1:r0a"), link_bytes(outcome, "sw:", "n1:r1a"),
                     link_bytes(outcome, "sw:", "n2:r0a"), link_bytes(outcome, "sw:", "n2:r1a")});
    return most / least;
  };
  EXPECT_GT(most_over_least(), 1.5);
  EXPECT_EQ(railyard_json(lab.on({"check"}), 1).at("findings").at(0).at("kind"), "arp_flux");

  for (const char* host : {"n1", "n2"}) {
    ASSERT_EQ(lab.exec(host, {"sh", "-ec",
                              "sysctl -w net.ipv4.conf.all.arp_ignore=1 "
                              "net.ipv4.conf.all.arp_announce=2; ip neighbour flush all"})
                  .status,
              0);
  }
  EXPECT_NEAR(most_over_least(), 1, 0.01);
}

}  // namespace
}  // namespace railyard
