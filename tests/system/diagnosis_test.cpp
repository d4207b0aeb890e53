// Faults on one lab, each of which the blind diagnosis must name, and must blame only if it hurts.
// The benchmark has hundreds more.
#include <gmock/gmock.h>

#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

const json& diagnosed() {
  static const json document = [] {
    const TempDir folder;
    folder.write(
        "fabric.toml",
        "name = 'diagnosis'\nhosts = 4\nhosts_per_leaf = 2\nplanes = 1\nhost_routing = 'bgp'\n");
    const auto scenario = folder.write("run.toml", R"(fabric = "fabric.toml"
workload = [
  { name = "ring", collective = "all_reduce", size = "512KiB" },
  { name = "steps", collective = "all_reduce", size = "512KiB", iterations = 4 },
  { name = "pair", collective = "all_reduce", size = "256KiB", iterations = 3, hosts = ["h1", "h2"] },
]
[[case]]
name = "rate"
workloads = ["ring"]
faults = [{ kind = "rate", link = "h3:r0a", factor = 0.25, direction = "tx" }]
[[case]]
name = "two-at-once"
workloads = ["ring"]
faults = [{ kind = "corrupt", link = "leaf-a1:swp3", percent = 1 }, { kind = "straggler", rank = 2, time = "5us" }]
[[case]]
name = "black-hole"
workloads = ["ring"]
faults = [{ kind = "blackhole", link = "h1:r0a", direction = "rx" }]
expect = { status = "failed" }
[[case]]
name = "mtu"
workloads = ["ring"]
faults = [{ kind = "mtu", link = "h2:r0a", bytes = 1500 }]
[[case]]
name = "swap"
workloads = ["ring"]
faults = [{ kind = "swap", links = ["h2:r0a", "h3:r0a"] }]
[[case]]
name = "config"
workloads = ["ring"]
faults = [{ kind = "config", node = "leaf-a2", vtysh = ["router bgp", "address-family ipv4 unicast", "maximum-paths 1"] }]
[[case]]
name = "ecmp"
workloads = ["ring"]
faults = [{ kind = "ecmp", node = "leaf-a1", hash = "addresses" }]
[[case]]
name = "background"
workloads = ["ring"]
faults = [{ kind = "background", from = "h1", to = "h4", size = "256KiB", period = "1s" }]
[[case]]
name = "transient"
workloads = ["steps"]
faults = [{ kind = "rate", link = "h3:r0a", factor = 0.2, at_iteration = 2, for_iterations = 1 }]
[[case]]
name = "idle-cable"
workloads = ["pair"]
faults = [{ kind = "rate", link = "h4:r0a", factor = 0.8 }, { kind = "straggler", rank = 1, time = "50us" }]
[[case]]
name = "mild"
workloads = ["pair"]
faults = [{ kind = "down", link = "leaf-a2:swp4" }, { kind = "rate", link = "h1:r0a", factor = 0.9 }]
[[case]]
name = "hidden-delay"
workloads = ["pair"]
faults = [{ kind = "background", from = "h3", to = "h4", size = "64KiB", period = "1s" }, { kind = "delay", link = "h1:r0a", time = "20us" }]
[[case]]
name = "past-delay"
workloads = ["pair"]
faults = [{ kind = "delay", link = "h1:r0a", time = "20us", at_iteration = 2, for_iterations = 1 }, { kind = "loss", link = "h2:r0a", percent = 0.2 }]
[[case]]
name = "jitter"
workloads = ["pair"]
faults = [{ kind = "delay", link = "h1:r0a", time = "1us", jitter = "1us" }]
[[case]]
name = "silent"
workloads = ["pair"]
faults = [{ kind = "loss", link = "h1:r0a", percent = 100, at_iteration = 2 }]
expect = { status = "failed" }
[[case]]
name = "healed"
workloads = ["ring"]
expect = { min_slowdown = 0.99, max_slowdown = 1.01, max_findings = 0 }
)");
    // Without snapshots all cases share one lab, so "healed" sees what the others left behind.
    return run_scenario_file(scenario, 0, {"--no-snapshot"});
  }();
  return document;
}

const json& case_of(const char* name) { return named(diagnosed().at("cases"), name); }

json findings_of(const char* name, const char* key) {
  json values = json::array();
  for (const json& finding : case_of(name).at("findings")) {
    values.push_back({finding.at("kind"), finding.at(key)});
  }
  return values;
}

TEST(Diagnosis, AHealthyLabHasNoFinding) {
  EXPECT_EQ(case_of("baseline").at("findings"), json::array());
  EXPECT_EQ(case_of("healed").at("findings"), json::array());
}

TEST(Diagnosis, NamesASlowCableWithItsDirectionAndRate) {
  EXPECT_EQ(findings_of("rate", "links"), R"([["rate", [["h3:r0a", "leaf-a2:swp1"]]]])"_json);
  EXPECT_EQ(findings_of("rate", "direction"), R"([["rate", "tx"]])"_json);
  EXPECT_THAT(case_of("rate").at("explanation").get<std::string>(),
              HasSubstr("times slower because h3:r0a to leaf-a2:swp1 (one way) carries a quarter "
                        "of its planned rate"));
}

TEST(Diagnosis, NamesBothOfTwoFaults) {
  EXPECT_EQ(findings_of("two-at-once", "links"),
            R"([["corrupt", [["leaf-a1:swp3", "spine-a1:swp1"]]], ["straggler", []]])"_json);
  EXPECT_EQ(findings_of("two-at-once", "ranks"), R"([["corrupt", []], ["straggler", [2]]])"_json);
  EXPECT_EQ(workload_of(diagnosed(), "two-at-once", "ring").at("wrong"), 0);
}

TEST(Diagnosis, TellsABlackHoleFromASmallMtu) {
  EXPECT_EQ(findings_of("black-hole", "direction"), R"([["blackhole", "rx"]])"_json);
  EXPECT_EQ(findings_of("mtu", "links"), R"([["mtu", [["h2:r0a", "leaf-a1:swp2"]]]])"_json);
  EXPECT_EQ(workload_of(diagnosed(), "mtu", "ring").at("path_mtu"), 1024);
}

TEST(Diagnosis, HostsInTheWrongLeavesStillWorkAndLldpFindsThem) {
  EXPECT_EQ(workload_of(diagnosed(), "swap", "ring").at("status"), "ok");
  EXPECT_EQ(findings_of("swap", "links"),
            R"([["swap", [["h2:r0a", "leaf-a1:swp2"], ["h3:r0a", "leaf-a2:swp1"]]]])"_json);
  EXPECT_THAT(case_of("swap").at("notes").dump(),
              HasSubstr("100% of its payload crosses a spine, where the plan has 50%"));
}

TEST(Diagnosis, NamesTheSwitchThatIsConfiguredWrongly) {
  EXPECT_EQ(findings_of("config", "nodes"), R"([["config", ["leaf-a2"]]])"_json);
  EXPECT_EQ(case_of("config").at("findings").at(0).at("config").at("text"), "maximum-paths 1");
  EXPECT_EQ(findings_of("ecmp", "nodes"), R"([["ecmp", ["leaf-a1"]]])"_json);
}

TEST(Diagnosis, FindsOtherTraffic) {
  EXPECT_EQ(findings_of("background", "summary"),
            R"([["background", "other traffic from h1:r0a to h4:r0a shares the fabric"]])"_json);
}

std::string why(const char* name) { return case_of(name).at("explanation"); }

TEST(Diagnosis, AFaultOffTheJobsPathsIsFoundAndNotBlamed) {
  EXPECT_THAT(why("idle-cable"), EndsWith("slower because rank 1 (h2) starts 50 us late"));
  EXPECT_EQ(findings_of("idle-cable", "affects"),
            R"([["straggler", ["pair"]], ["rate", []]])"_json);
  EXPECT_THAT(why("mild"), HasSubstr("because h1:r0a to leaf-a1:swp1 carries"));
  EXPECT_EQ(findings_of("mild", "affects"), R"([["rate", ["pair"]], ["down", []]])"_json);
  EXPECT_THAT(why("hidden-delay"),
              EndsWith("because h1:r0a to leaf-a1:swp1 adds 20 us of latency"));
}

TEST(Diagnosis, NamesADelayThatHasEndedAndJitter) {
  EXPECT_THAT(why("past-delay"),
              HasSubstr("because h1:r0a to leaf-a1:swp1 for a time added about"));
  EXPECT_THAT(why("past-delay"), EndsWith("us of latency"));
  EXPECT_THAT(why("jitter"), HasSubstr("with a jitter of about"));
}

TEST(Diagnosis, ATotalLossFromTheSecondIterationLeavesTheFirstAlone) {
  EXPECT_THAT(why("silent"),
              HasSubstr("failed because h1:r0a to leaf-a1:swp1 for a time dropped all"));
  const json& iterations =
      workload_of(diagnosed(), "silent", "pair").at("timeline").at("iterations");
  EXPECT_EQ(iterations.at(0).at("phase"), "before");
  EXPECT_EQ(iterations.at(1).at("phase"), "during");
}

TEST(Diagnosis, ATransientFaultHasATimelineAndIsStillFound) {
  const json& timeline = workload_of(diagnosed(), "transient", "steps").at("timeline");
  std::vector<std::string> phases;
  for (const json& iteration : timeline.at("iterations")) {
    phases.push_back(iteration.at("phase"));
  }
  EXPECT_THAT(phases, testing::ElementsAre("before", "during", "after", "after"));
  EXPECT_GT(timeline["iterations"][1]["slowdown"].get<double>(), 4);
  EXPECT_TRUE(timeline.at("time_to_recover_lab_s").is_number());
  EXPECT_EQ(findings_of("transient", "links"), R"([["rate", [["h3:r0a", "leaf-a2:swp1"]]]])"_json);
}

}  // namespace
}  // namespace railyard
