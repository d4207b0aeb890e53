// asic ports in real labs. `scripts/bench ports` runs the scenarios that take minutes.
#include <gmock/gmock.h>

#include <csignal>

#include "common/text.hpp"
#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;

const json& link_from(const json& outcome, const std::string& port) {
  for (const json& link : outcome.at("links")) {
    if (link.at("from") == port) {
      return link;
    }
  }
  throw std::out_of_range("no link from " + port);
}

TEST(Qos, AnIncastDropsUnlessPfcHoldsItBack) {
  const json result = run_scenario_file("configs/scenarios/qos-incast.toml");
  EXPECT_EQ(result["environment"]["ports"], "asic");
  const json& incast = workload_of(result, "baseline", "incast");
  EXPECT_EQ(incast["traffic_class"], 106);
  EXPECT_THAT(incast["queue_depths"].dump(), HasSubstr(R"("port":"leaf-a1:swp1","priority":3)"));
  EXPECT_GT(link_from(result["cases"][0], "h2:r0a")["priorities"][0]["paused_s"], 0);
}

TEST(Qos, TheFilesAndTheDiagnosisBothNameALossyClass) {
  const json result = run_scenario_file("configs/scenarios/qos-mismatch.toml");
  EXPECT_THAT(result["cases"][0]["findings"][0].dump(), HasSubstr("DSCP 26 lands in priority 0"));
  const json review = railyard_json({"qos", "configs/scenarios/profiles/shallow-pfc.toml",
                                     "configs/scenarios/profiles/other-class.toml"},
                                    1);
  EXPECT_THAT(review["findings"].dump(), HasSubstr("DSCP 26"));
}

TEST(Qos, AStormStallsAJobUnlessTheWatchdogContainsIt) {
  const json result = run_scenario_file("configs/scenarios/qos-storm.toml");
  EXPECT_THAT(named(result["cases"], "storm")["findings"][0]["evidence"].get<std::string>(),
              HasSubstr("4 hops upstream"));
}

TEST(Qos, PausesMarksAndCnpsCrossTheCable) {
  const TempDir folder;
  const UpLab lab("qos", {folder.write("small.toml",
                                       "name = 'small'\nhosts = 3\nplanes = 1\nspines = 0\n"
                                       "port_rate = '100G'\nqos = '" +
                                           shipped("configs/qos/lossless.toml") + "'\n")});
  ASSERT_EQ(lab.started.status, 0) << lab.started.err;
  const std::string pcap = folder.path() / "h2.pcap";
  const Fd messages = make_memory_file();
  Process capture(railyard_command(lab.on({"capture", "h2:r0a", "-o", pcap})),
                  {.err = messages.get()});
  ASSERT_TRUE(await_text(messages, "listening"));
  // h2 sends into one incast, and receives the other.
  railyard_json(lab.on({"bench", "incast", "size=3MiB", "qps=2"}));
  railyard_json(lab.on({"bench", "incast", "size=3MiB", "qps=2", "root=1"}));
  capture.signal(SIGINT);
  ASSERT_EQ(capture.wait(hang_limit), 0);
  const auto shown = [&](const std::string& filter) {
    return split(run_checked({{"tshark", "-n", "-r", pcap, "-Y", filter}}), '\n').size();
  };
  EXPECT_GT(shown("macc.cbfc.pause_time.c3 == 65535"), 0);
  EXPECT_GT(shown("infiniband && ip.dsfield.dscp == 26 && ip.dsfield.ecn == 3"), 0);
  EXPECT_GT(shown("infiniband.bth.opcode == 0x81 && ip.dsfield.dscp == 48 && ip.ttl == 63"), 0);
}

TEST(Qos, FaultsWorkAsOnTcPorts) {
  const TempDir folder;
  folder.write("nic.toml", "roce_dscp = 8\n");
  folder.write("v6.toml",
               "name = 'v6'\nhosts = 3\nhosts_per_leaf = 2\nplanes = 1\nspines = 1\nuplinks = 2\n"
               "address_family = 'ipv6'\nport_rate = '100G'\nqos = '" +
                   shipped("configs/qos/lossless.toml") + "'\n");
  const json result = run_scenario_file(folder.write("faults.toml", R"(
fabric = "v6.toml"
diagnose = false
workload = [
  { name = "one", collective = "broadcast", hosts = ["h1", "h3"], size = "1MiB" },
  { name = "tcp", collective = "broadcast", hosts = ["h1", "h3"], size = "1MiB", transport = "tcp" },
  { name = "incast", collective = "incast", size = "3MiB" },
]
baseline.expect = [{ min_efficiency = 0.95, workload = "one" }, { min_efficiency = 0.9, workload = "tcp" },
                   { min_ecn_marks = 1, max_drops = 0, workload = "incast" }]
case = [
  { name = "rate", workloads = ["one"], faults = [{ kind = "rate", link = "h1:r0a", factor = 0.25 }], expect = { min_slowdown = 3.88, max_slowdown = 4.12 } },
  { name = "delay", workloads = ["one"], faults = [{ kind = "delay", link = "h3:r0a", time = "50us" }], expect = { min_slowdown = 2 } },
  { name = "corrupt", workloads = ["one"], faults = [{ kind = "corrupt", link = "h1:r0a", percent = 2 }], expect = { min_drops = 1 } },
  { name = "mtu", workloads = ["one"], faults = [{ kind = "mtu", link = "leaf-a1:swp3", bytes = 1500 }, { kind = "down", link = "leaf-a1:swp4" }], expect = { status = "failed" } },
  { name = "swap", workloads = ["one"], faults = [{ kind = "swap", links = ["leaf-a1:swp3", "leaf-a1:swp4"] }], expect = { max_slowdown = 1.03 } },
  { name = "dscp", workloads = ["one"], faults = [{ kind = "qos", node = "h1", profile = "nic.toml" }], expect = { max_slowdown = 1.03 } },
]
)"));
  const json& cases = result.at("cases");
  EXPECT_EQ(link_from(cases[0], "h1:r0a")["priorities"].back()["priority"], 6);  // CNPs.
  EXPECT_GT(link_from(named(cases, "corrupt"), "h1:r0a")["fcs_errors"], 0);
  EXPECT_EQ(link_from(named(cases, "dscp"), "leaf-a2:swp1")["priorities"][0]["priority"], 0);
}

TEST(Qos, ARunEndsWithTheModel) {
  const TempDir folder;
  const auto script = folder.write("kill-model", R"(#!/bin/bash
export RAILYARD_NODE_TREE=/
cd /tmp
echo 'format = 1' >qos.toml
printf 'name = "lab"\nhosts = 2\nplanes = 1\nspines = 0\nqos = "qos.toml"\n' >lab.toml
cat >long.toml <<'TOML'
fabric = "lab.toml"
workload = [{ name = "ring", collective = "all_reduce", size = "1MiB", iterations = 20 }]
TOML
railyard run long.toml --on host --launcher netns 2>progress &
until grep -q running progress || ! kill -0 $!; do sleep 1; done
sleep 1
model=$(pgrep -P $! railyard-asic)
kill -KILL "$model"
wait $!
status=$?
cat progress >&2
exit $status
)");
  fs::permissions(script, fs::perms::owner_all);
  const Finished finished = railyard(
      {"sandbox", "--copy", sibling_program("railyard"), "--copy", script, "--", "kill-model"});
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, HasSubstr("the model of the lab's ports, ended with status 137"));
}

}  // namespace
}  // namespace railyard
