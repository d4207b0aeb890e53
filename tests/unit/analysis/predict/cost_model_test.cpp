#include "controller/analysis/predict/cost_model.hpp"

#include <gmock/gmock.h>

#include <map>

#include "controller/analysis/predict/calibration.hpp"
#include "controller/analysis/predict/job_plan.hpp"
#include "controller/analysis/predict/predictor.hpp"
#include "controller/analysis/predict/sizing.hpp"
#include "controller/input/files/job_file.hpp"
#include "tests/support/refusal.hpp"

namespace railyard::predict {
namespace {

using testing::HasSubstr;
using traffic::Collective;

constexpr BitRate nvlink = 7200_Gbps;

double ring_ms(int ranks, BitRate rate) {
  return cost_of({.ranks = ranks, .size = 2_GiB}, {{rate}}).time().count() * 1e3;
}

TEST(KnownFigures, GradientsOfSeventyBillionParameters) {
  EXPECT_NEAR(
      cost_of({.ranks = 32, .size = {17'500'000'000}}, {{400_Gbps, {}, 0.85}}).time().count(),
      0.798, 0.0005);
}

TEST(KnownFigures, RingsOnNvlinkAndOnTheFabric) {
  EXPECT_NEAR(ring_ms(2, nvlink), 2.39, 0.005);
  EXPECT_NEAR(ring_ms(8, nvlink), 4.18, 0.005);
  EXPECT_NEAR(ring_ms(72, nvlink), 4.71, 0.005);
  EXPECT_NEAR((2_GiB).count / ring_ms(72, nvlink) / 1e6, 456, 0.5);
  EXPECT_NEAR(ring_ms(72, 800_Gbps), 42.4, 0.05);
}

TEST(KnownFigures, StrongScaling) {
  const auto step = [](int ranks) { return 1.407e14 / 2.25e12 / ranks + ring_ms(ranks, nvlink); };
  EXPECT_NEAR(step(2) / step(8), 2.81, 0.005);
  EXPECT_NEAR(step(8) / step(72), 2.15, 0.005);
  EXPECT_NEAR(ring_ms(72, nvlink) / step(72), 0.84, 0.005);
}

TEST(KnownFigures, ExpertDispatch) {
  EXPECT_NEAR(
      cost_of({Collective::send_recv, 2, {65536ULL * 4096 * 2}}, {{800_Gbps}}).time().count(),
      5.37e-3, 5e-6);
}

TEST(KnownFigures, EndpointsLeavesAndSpines) {
  EXPECT_EQ(endpoints(64, 2), 2048);
  EXPECT_EQ(endpoints(64, 3), 65536);
  for (const auto& [oversubscription, spines] : {std::pair{1.0, 4}, {2.0, 2}}) {
    const Pod pod = size_pod({.hosts = 32, .rails = 8, .oversubscription = oversubscription});
    EXPECT_EQ(pod.leaves, 8);
    EXPECT_EQ(pod.spines, spines);
    EXPECT_EQ(pod.oversubscription, oversubscription);
  }
}

TEST(KnownFigures, WorstCaseOfOversubscription) {
  const Pod pod = size_pod({.hosts = 32, .rails = 8, .oversubscription = 4, .port_rate = 800_Gbps});
  EXPECT_DOUBLE_EQ(gigabytes_per_second(pod.worst_rate), 25);
}

TEST(KnownFigures, PairsInsideADomain) {
  EXPECT_NEAR(pairs_in_domain(576, 72), 0.123, 0.0005);
  EXPECT_NEAR(pairs_in_domain(576, 8), 0.012, 0.0005);
}

TEST(CostModel, TreesWinOnLatencyAndSharpOnBandwidth) {
  const Interconnect links{{400_Gbps, Seconds{1e-6}}};
  const auto cost = [&](Method method) {
    return cost_of({Collective::all_reduce, 1024, 1_GiB, method}, links);
  };
  EXPECT_NEAR(cost(Method::ring).latency.count(), 2046e-6, 1e-12);
  EXPECT_NEAR(cost(Method::tree).latency.count(), 20e-6, 1e-12);
  EXPECT_NEAR(cost(Method::sharp).transfer / (1_GiB / 400_Gbps), 1, 1e-9);
}

TEST(CostModel, ALinkBetweenSitesCarriesTheDataOnce) {
  const Cost cost =
      cost_of({Collective::all_reduce, 64, 1_GiB, Method::hierarchical},
              {.fabric = {400_Gbps}, .sites = 2, .between_sites = {100_Gbps, Seconds{1e-3}}});
  EXPECT_EQ(cost.limit(), "sites");
  EXPECT_NEAR(cost.between_sites.time / (1_GiB / 100_Gbps), 1, 1e-9);
  EXPECT_NEAR(cost.latency.count(), 2e-3, 1e-12);
}

TEST(Calibration, RecoversLatencyAndEfficiency) {
  std::vector<Sample> samples;
  for (Bytes size{8}; size <= 1_GiB; size.count *= 4) {
    samples.push_back({size, Seconds{30 * 3e-6} + size / 400_Gbps * (30.0 / 16 / 0.7)});
  }
  const Calibration fit = calibrate({.ranks = 16}, {{400_Gbps}}, samples);
  EXPECT_NEAR(fit.latency.count(), 3e-6, 1e-12);
  EXPECT_NEAR(fit.efficiency, 0.7, 1e-6);
  EXPECT_NEAR(fit.worst_error, 0, 1e-6);
  EXPECT_FALSE(calibrate({.ranks = 16}, {{400_Gbps}}, {samples.back()}).latency_fitted);
  EXPECT_THAT(
      refusal([] { calibrate({}, {{400_Gbps}}, {{{8}, Seconds{2e-5}}, {{64}, Seconds{1e-5}}}); }),
      HasSubstr("do not grow"));
}

TEST(Sizing, NoSwitchHasMorePortsThanItsRadixAndTheCountsAreTheFabrics) {
  for (const int hosts : {1, 3, 8, 9, 16, 21, 40, 64}) {
    for (const double oversubscription : {1.0, 1.5, 3.0}) {
      const Pod pod = size_pod({hosts, 4, 2, 16, oversubscription});
      const Fabric fabric = generate_clos(pod.spec);
      std::map<std::string, double> ports;
      double cables = 0;
      for (const Cable& cable : fabric.cables) {
        ports[cable.a.node] += cable.rate / 400_Gbps;
        ports[cable.b.node] += cable.rate / 400_Gbps;
        cables += cable.rate / 400_Gbps;
      }
      for (const auto& [node, used] : ports) {
        EXPECT_LE(used, 16) << node << " of " << hosts << " hosts";
      }
      EXPECT_EQ(cables, pod.host_cables + pod.switch_cables);
      EXPECT_EQ(std::ssize(fabric.nodes), hosts + pod.leaves + pod.spines + pod.cores);
      EXPECT_LE(pod.oversubscription, oversubscription);
    }
  }
  EXPECT_THAT(refusal([] { size_pod({.hosts = 257, .rails = 8, .tiers = 2}); }),
              HasSubstr("at most 2048"));
}

TEST(Sizing, ATwinKeepsTheRatios) {
  const ClosSpec twin = twin_of(size_pod(
      {.hosts = 1024, .rails = 8, .planes = 2, .oversubscription = 3, .scale_up = {{8, nvlink}}}));
  EXPECT_EQ(twin.hosts * twin.rails, 16);
  EXPECT_EQ(twin.tiers, 3);
  EXPECT_EQ(pods_per_plane(twin), 2);
  EXPECT_NEAR(twin.port_rate * twin.hosts_per_leaf / (*twin.uplink_rate * twin.spines), 3, 0.1);
  EXPECT_DOUBLE_EQ(twin.scale_up->rate / twin.port_rate / twin.planes, 9);
}

TEST(JobPlan, TensorGroupsFitOnlyDomainsThatTheyDivide) {
  JobSpec job{.layers = 2,
              .hidden = 1024,
              .ffn_hidden = 4096,
              .heads = 16,
              .kv_heads = 16,
              .sequence = 1024,
              .tp = 16,
              .dp = 8,
              .tflops = 400};
  const auto fits = [&](int domain) {
    const JobPlan plan =
        plan_job(job, {.fabric = {400_Gbps}, .domain = domain, .scale_up = {nvlink}});
    return std::ranges::find(plan.traffic, "tensor", &JobTraffic::name)->inside_domain;
  };
  EXPECT_TRUE(fits(64));
  EXPECT_FALSE(fits(8));
  EXPECT_FALSE(fits(72));
  job.dp = 4;
  EXPECT_TRUE(fits(72));
}

TEST(JobPlan, AgreesWithTheSameJobRoutedOverAFabric) {
  const Fabric fabric = generate_clos({.hosts = 4, .rails = 4, .scale_up = {{4, 3600_Gbps}}});
  for (const std::string name : {"dense", "moe", "kv-transfer"}) {
    JobSpec job = read_job_file("configs/jobs/" + name + ".toml");
    job.scale = 1;
    const Workload workload{.script = std::make_shared<Script>("job", 1, lay_out(job))};
    const JobPlan plan = plan_job(
        job, {.fabric = {800_Gbps, {}, 4096.0 / 4154}, .domain = 4, .scale_up = {3600_Gbps}});
    EXPECT_NEAR(plan.step / Predictor(fabric).predict({{&workload}})[0].time.value(), 1, 0.05)
        << name;
    EXPECT_NEAR((plan.compute + plan.bubble + plan.exposed) / plan.step, 1, 1e-9);
  }
}

}  // namespace
}  // namespace railyard::predict
