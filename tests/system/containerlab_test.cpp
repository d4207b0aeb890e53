// The real containerlab on the real Docker: in the sandbox with RDMA, and on this machine without.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "controller/lab/launch/requirements.hpp"
#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Containerlab : public testing::Test {
 protected:
  /// CI must run all of these; elsewhere a machine may lack Go, Docker or root.
  static std::string missing(const std::vector<Requirements>& groups) {
    std::string names;
    for (const Requirements& group : groups) {
      for (const Requirement& requirement : group) {
        names += requirement.met ? "" : requirement.name + "; ";
      }
    }
    EXPECT_TRUE(names.empty() || std::getenv("CI") == nullptr) << "CI lacks " << names;
    return names;
  }

  TempDir folder;
  fs::path fabric = folder.write(
      "fabric.toml", "name = 'clab'\nhosts = 2\nhosts_per_leaf = 1\nplanes = 1\nspines = 1\n");
};

TEST_F(Containerlab, CarriesVerifiedRdmaInTheSandbox) {
  if (const auto lacks = missing({containerlab_requirements()}); !lacks.empty()) {
    GTEST_SKIP() << "needs " << lacks;
  }
  const json result = run_scenario_file(folder.write("run.toml", R"(fabric = "fabric.toml"
workload = [{ name = "ring", collective = "all_reduce", size = "1MiB" }]
baseline = { expect = { min_efficiency = 0.95 } }
[[case]]
name = "slow"
faults = [{ kind = "rate", link = "spine-a1:swp1", factor = 0.25 }]
expect = { min_slowdown = 3.8, max_slowdown = 4.2 }
)"),
                                        0, {"--launcher", "containerlab"});
  EXPECT_EQ(result["environment"]["launcher"], "containerlab");
  EXPECT_EQ(result["warnings"], json::array());
  EXPECT_EQ(workload_of(result, "baseline", "ring")["wrong"], 0);
  EXPECT_GT(link_bytes(result["cases"][0], "spine-a1:", "leaf-"), 2 << 20);
}

TEST_F(Containerlab, DeploysOnTheHostAndDownCleansUpAfterSigkill) {
  if (const auto lacks =
          missing({host_requirements(), containerlab_requirements(), docker_requirements()});
      !lacks.empty()) {
    GTEST_SKIP() << "needs " << lacks;
  }
  const std::string name = "test-" + std::to_string(getpid());
  const auto routes = [] {
    return run_checked({{require_program("ip", "iproute2"), "route", "show", "table", "all"}});
  };
  const auto containers = [&] {
    return run_checked(
        {{"docker", "ps", "-a", "--format", "{{.Names}}", "--filter", "name=" + name}});
  };
  const std::string routes_before = routes();

  const UpLab lab(name, {fabric, "--on", "host", "--no-rdma"});
  ASSERT_EQ(lab.started.status, 0) << lab.started.err;
  EXPECT_THAT(lab.started.out, HasSubstr("4 of 4 BGP sessions up, 2 of 2 pings answered"));
  EXPECT_THAT(containers(), HasSubstr("clab-" + name + "-spine-a1"));
  EXPECT_THAT(lab.exec("leaf-a1", {"vtysh", "-c", "show ip route"}).out, HasSubstr("10.1.0.2/31"));
  EXPECT_EQ(routes(), routes_before);

  const pid_t owner = railyard_json(lab.on({"status"}))["pid"];
  const Fd owner_ended = open_process(owner);
  kill(owner, SIGKILL);
  ASSERT_TRUE(wait_readable(owner_ended.get(), hang_limit));
  EXPECT_EQ(railyard(lab.on({"down"})).status, 0);
  EXPECT_EQ(containers(), "");
  EXPECT_FALSE(fs::exists(fs::symlink_status("/run/netns/clab-" + name + "-h1")));
  EXPECT_FALSE(fs::exists("/etc/ssh/ssh_config.d/clab-" + name + ".conf"));
  EXPECT_EQ(railyard({"down"}).out, "no lab is up\n");
}

TEST_F(Containerlab, AHostWithoutSoftRoceGetsTheRemedy) {
  if (geteuid() != 0 || host_rdma_requirements(false).at(1).met) {
    GTEST_SKIP() << "needs root on a kernel without rdma_rxe";
  }
  const Finished finished = railyard({"up", fabric, "--on", "host"});
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("rdma_rxe"), HasSubstr("--on sandbox")));
}

}  // namespace
}  // namespace railyard
