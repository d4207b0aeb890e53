// The shipped scenarios of levers, failover, jobs and tenants. Starting a lab is most of the cost,
// so there are two, each for one scenario with further workloads added to it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::AllOf;
using testing::Ge;
using testing::Gt;
using testing::Le;
using testing::Lt;

json run_with(const std::string& scenario, const std::string& fabric, const std::string& more) {
  const TempDir dir;
  std::string text = "diagnose = false\n" + read_file("configs/scenarios/" + scenario) + more;
  text =
      std::regex_replace(text, std::regex("\nfabric = .*"), "\nfabric = '" + shipped(fabric) + "'");
  text = std::regex_replace(text, std::regex(R"(\.\./jobs)"), shipped("configs/jobs"));
  return run_scenario_file(dir.write(scenario, text));
}

const json& rails(const char* workload) {
  static const json result = run_with("rails.toml", "topologies/rail-optimised.toml", R"(
[[workload]]
name = "hierarchical"
collective = "all_reduce"
algorithm = "hierarchical"
size = "512KiB"

[[workload]]
name = "tcp"
collective = "all_to_all"
size = "256KiB"
transport = "tcp"
pxn = false

[[workload]]
name = "dense"
job = "../jobs/dense.toml"

[[workload]]
name = "moe"
job = "../jobs/moe.toml"
scale = 32768

[[workload]]
name = "kv"
job = "../jobs/kv-transfer.toml"

[[workload]]
name = "replay"
replay = "../jobs/sharded-step.log"
scale = 768
)");
  return workload_of(result, "baseline", workload);
}

double number(const json& object, const char* key) { return object.at(key); }

TEST(Rails, AlignedAllReducesPutNothingOnTheSpines) {
  for (const char* name : {"aligned-ring", "hierarchical"}) {
    EXPECT_EQ(rails(name).at("spine_bytes"), 0) << name;
    EXPECT_THAT(number(rails(name), "efficiency"), AllOf(Gt(0.3), Lt(1.02))) << name;
  }
}

TEST(Rails, PxnTakesAllToAllOffTheSpines) {
  // Each of 16 ranks sends a sixteenth of 1 MiB to 9 ranks on other hosts and other rails.
  const double without = number(rails("all-to-all"), "spine_bytes");
  EXPECT_GE(without, 9 << 20);
  EXPECT_LE(number(rails("all-to-all-pxn"), "spine_bytes"), 0.1 * without);
}

TEST(Rails, LeavingADomainCostsTheRatioOfTheRates) {
  const double ratio = 450.0 * 8 / (2 * 400);
  EXPECT_THAT(number(rails("tp-across"), "time_s") / number(rails("tp-inside"), "time_s"),
              AllOf(Ge(0.8 * ratio), Le(1.1 * ratio)));
  EXPECT_EQ(rails("tp-inside").at("transport"), "shm");
  EXPECT_TRUE(rails("tp-inside").at("efficiency").is_null());
}

TEST(Rails, TcpCrossesTheSameFabric) {
  EXPECT_EQ(rails("tcp").at("transport"), "tcp");
  EXPECT_THAT(number(rails("tcp"), "spine_share"), AllOf(Gt(0.7), Lt(0.8)));
}

TEST(Jobs, AStepIsItsComputeItsBubbleAndExposedCommunication) {
  for (const char* name : {"dense", "moe", "kv"}) {
    const json& step = rails(name).at("step");
    EXPECT_EQ(step.at("ranks").size(), 16U) << name;
    EXPECT_GT(number(step, "exposed_communication_s"), 0) << name;
    EXPECT_THAT(number(step, "scaling_efficiency"), AllOf(Gt(0.3), Lt(1))) << name;
  }
  // Two stages and four micro-batches idle for a quarter of their compute, and finish apart.
  const json& dense = rails("dense").at("step");
  EXPECT_NEAR(number(dense, "bubble_s") / number(dense, "compute_s"), 0.25, 1e-6);
  EXPECT_GT(number(dense, "rank_stddev_s"), 0);
  EXPECT_GT(number(rails("dense"), "scale_up_share"), 0.9);
}

TEST(Jobs, AReplayMovesTheBytesOfItsLog) {
  EXPECT_EQ(rails("replay").at("ranks"), 8);
  EXPECT_EQ(rails("replay").at("size_bytes"), 6 * (192 << 20) / 768 + 4);
}

constexpr int seeds = 8;

/// Those of ecmp-collisions.toml, at half their size.
std::string scattered_rings() {
  std::string text;
  for (const int qps : {1, 16}) {
    for (int seed = 1; seed <= seeds; ++seed) {
      text += fmt::format(
          "[[workload]]\nname = '{0}-qp-seed-{1}'\nqps = {0}\nseed = {1}\n"
          "collective = 'all_reduce'\nsize = '512KiB'\nplacement = 'scattered'\n",
          qps, seed);
    }
  }
  return text;
}

const json& planes(const char* case_name, const std::string& workload) {
  static const json result = run_with("failover.toml", "configs/scenarios/fabrics/four-spines.toml",
                                      scattered_rings() + R"(
[[workload]]
name = "neighbour"
collective = "all_reduce"
size = "1MiB"
iterations = 3
seed = 2
hosts = ["h1", "h2", "h5", "h6"]

[[case]]
name = "tenants"
workloads = ["plain", "neighbour"]
together = true
)");
  return workload_of(result, case_name, workload);
}

TEST(Failover, WithoutItALostPlaneFailsTheJob) {
  EXPECT_EQ(planes("plane-lost", "plain").at("status"), "failed");
  EXPECT_TRUE(planes("plane-lost", "plain").at("retransmits").is_null());
}

TEST(Failover, FinishesOnTheOtherPlaneAtHalfTheRate) {
  const json& workload = planes("plane-lost", "failover");
  EXPECT_EQ(workload.at("wrong"), 0);
  EXPECT_EQ(workload.at("failovers").at(0).at("plane"), "a");
  const std::vector<double> slowdowns = workload.at("iteration_slowdowns");
  EXPECT_THAT(std::vector(slowdowns.begin() + 2, slowdowns.end()),
              testing::Each(AllOf(Ge(1.9), Le(2.2))));
}

TEST(Failover, TakesThePlaneBack) {
  const json& workload = planes("plane-returns", "failover");
  EXPECT_EQ(workload.at("failovers").back().at("event"), "restored");
  EXPECT_LE(workload.at("iteration_slowdowns").back(), 1.05);
}

TEST(Failover, AdaptiveSparesASlowPort) {
  EXPECT_GE(number(planes("slow-port", "plain"), "slowdown"), 3.6);
  EXPECT_LT(number(planes("slow-port", "adaptive"), "slowdown"), 1.9);
}

TEST(Tenants, SharingEveryPortHalvesTheRateOfEach) {
  for (const char* name : {"plain", "neighbour"}) {
    EXPECT_THAT(number(planes("tenants", name), "slowdown"), AllOf(Ge(1.8), Le(2.2))) << name;
  }
}

TEST(Ecmp, MoreQueuePairsEvenOutCollisions) {
  const auto mean_efficiency = [&](int qps) {
    double sum = 0;
    for (int seed = 1; seed <= seeds; ++seed) {
      sum += number(planes("baseline", fmt::format("{}-qp-seed-{}", qps, seed)), "efficiency");
    }
    return sum / seeds;
  };
  EXPECT_LE(mean_efficiency(1), 0.55);
  EXPECT_GE(mean_efficiency(16), 0.62);
}

}  // namespace
}  // namespace railyard
