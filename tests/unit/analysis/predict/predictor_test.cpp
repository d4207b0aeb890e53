#include <gmock/gmock.h>

#include "common/text.hpp"
#include "controller/analysis/predict/cost_model.hpp"
#include "controller/analysis/predict/scenario_plan.hpp"
#include "controller/analysis/predict/spread.hpp"
#include "controller/experiment/experiment.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/scenario/queue_pairs.hpp"
#include "trafficgen/schedule/outline.hpp"

namespace railyard::predict {
namespace {

using testing::HasSubstr;
using traffic::Algorithm;
using traffic::Collective;

constexpr double headers = 4178.0 / 4096;

/// The bytes that a ring of 64 MiB on 8 ranks puts on a port, for each byte of its size, if it has
/// `planes` planes. Each slice of 512 KiB adds a write header and an acknowledgement in each plane,
/// and the ring begins with a credit.
constexpr double ring_bytes(double planes) {
  return 1.75 * (headers / planes + (20.0 + 86) / (512 << 10)) + (230.0 + 86) / (64 << 20);
}

const Workload ring{.name = "ring", .call = {.size = 64_MiB}};

Fabric dual_plane(const std::function<void(ClosSpec&)>& change = [](ClosSpec&) {}) {
  ClosSpec spec{.hosts = 8, .uplink_rate = 800_Gbps};
  change(spec);
  return generate_clos(spec);
}

Prediction predict(const Fabric& fabric, const Workload& workload, const Names& faults = {}) {
  Trial trial{{&workload}};
  for (const std::string& text : faults) {
    const Names words = split(text, ' ');
    trial.faults.push_back(parse_fault(words[0], {words.begin() + 1, words.end()}, fabric));
  }
  return Predictor(fabric).predict(trial).front();
}

double slowdown(const Fabric& fabric, const Workload& workload, const Names& faults) {
  return predict(fabric, workload, faults).time.value() / predict(fabric, workload).time.value();
}

TEST(Outline, HasTheBytesOfTheSchedulesOnEveryConnection) {
  std::vector<traffic::Seat> seats(12);
  for (int rank = 0; rank < 12; ++rank) {
    seats[rank] = {rank / 4, rank % 4};
  }
  const Bytes size = 192_KiB;
  std::vector<traffic::Call> calls{{.size = size, .algorithm = Algorithm::tree},
                                   {.size = size, .algorithm = Algorithm::hierarchical},
                                   {Collective::all_to_all, size, {}, {}, 0, {}, 1.0}};
  for (int kind = 0; kind < static_cast<int>(Collective::send); ++kind) {
    calls.push_back({static_cast<Collective>(kind), size});
  }
  for (const traffic::Call& call : calls) {
    std::map<traffic::ConnectionId, std::uint64_t> scheduled;
    std::map<traffic::ConnectionId, std::uint64_t> outlined;
    const auto schedules = make_schedules(call, seats);
    for (int rank = 0; rank < 12; ++rank) {
      for (const traffic::Step& step : schedules[rank].steps) {
        if (step.kind == traffic::Step::Kind::send) {
          scheduled[{rank, step.peer, step.channel}] += step.bytes;
        }
      }
    }
    for (const traffic::Phase& phase : make_outline(call, seats)) {
      for (const traffic::Stream& stream : phase.streams) {
        if (stream.relay == traffic::Stream::no_relay) {
          outlined[{stream.from, stream.to, stream.channel}] += stream.bytes;
          continue;
        }
        for (const traffic::ConnectionId id : relayed_connections(stream)) {
          outlined[id] += stream.bytes;
        }
      }
    }
    EXPECT_EQ(outlined, scheduled) << to_string(call.collective) << to_string(call.algorithm);
  }
}

TEST(Predictor, ARingMovesAtThePaceOfItsSlowestCable) {
  const Fabric fabric = dual_plane();
  EXPECT_NEAR(*predict(fabric, ring).time / (64_MiB / 400_Gbps), ring_bytes(2), 1e-6);
  EXPECT_NEAR(slowdown(fabric, ring, {"rate link=h3:r0a factor=0.25"}), 4, 1e-6);
  const auto link = predict(fabric, ring, {"rate link=h3:r0a factor=0.25 direction=rx"}).bottleneck;
  EXPECT_EQ(link.value().name, "leaf-a1:swp3 -> h3:r0a");
  EXPECT_NEAR(link->busy, 1, 1e-6);
}

TEST(Predictor, ARingPaysTheLatencyOfEveryStep) {
  const Fabric fabric = dual_plane([](ClosSpec& spec) {
    spec.hosts_per_leaf = 8;
    spec.hop_latency = Seconds{1e-6};
  });
  // Each step's frame has 98 bytes. A credit comes before them, and an acknowledgement after.
  EXPECT_NEAR(predict(fabric, {.call = {.size = {128}}}).time->count(), 16 * 2e-6 + 14 * 98 / 50e9,
              1e-8);
}

TEST(Predictor, AChainWaitsForOnlyItsFirstCreditAndItsLastAcknowledgement) {
  const Fabric fabric = dual_plane([](ClosSpec& spec) {
    spec.hosts_per_leaf = 8;
    spec.hop_latency = Seconds{1e-6};
  });
  EXPECT_NEAR(predict(fabric, {.call = {Collective::broadcast, {8}}}).time->count(), 9 * 2e-6,
              1e-7);
}

TEST(Predictor, OneQueuePairCannotFillALongLink) {
  const Fabric fabric = dual_plane([](ClosSpec& spec) { spec.dilation = 1; });
  Workload stream{.call = {Collective::send_recv, 1_GiB}};
  const auto time = [&] { return predict(fabric, stream, {"delay link=h1:r0a time=50us"}).time; };
  constexpr Seconds credit_data_and_acknowledgement{3 * 50e-6};
  EXPECT_NEAR((*time() - credit_data_and_acknowledgement).count(), 1024 * 100e-6, 1e-4);
  stream.qps = 16;
  EXPECT_NEAR((*time() - credit_data_and_acknowledgement) / *predict(fabric, stream).time, 1, 0.01);
}

TEST(Predictor, RoutesAroundDeadAndMiswiredUplinks) {
  const Fabric fabric = dual_plane([](ClosSpec& spec) { spec.uplink_rate = 400_Gbps; });
  Workload scattered = ring;
  scattered.placement = Placement::scattered;
  const double alone = predict(fabric, ring).time->count();
  // All four flows of the leaf are left with one uplink.
  for (const char* fault : {"down link=leaf-a1:swp5", "switch_down node=spine-b2",
                            "swap links=leaf-a1:swp5,leaf-b1:swp5"}) {
    EXPECT_NEAR(predict(fabric, scattered, {fault}).time->count() / alone, 4, 1e-6) << fault;
  }
  EXPECT_TRUE(predict(fabric, ring, {"down link=leaf-a1:swp5", "down link=leaf-a2:swp6"}).fails);
}

TEST(Predictor, BgpNeverLeadsDownAndUpAgain) {
  const Fabric fabric = dual_plane([](ClosSpec& spec) { spec.hosts = 12; });
  EXPECT_TRUE(predict(fabric, ring, {"down link=leaf-a1:swp5", "down link=leaf-a2:swp6"}).fails);
}

TEST(Predictor, AMovedHostCableWorksOnlyWithBgpAndInItsPlane) {
  const Fabric announced = dual_plane([](ClosSpec& spec) { spec.host_routing = HostRouting::bgp; });
  EXPECT_THAT(predict(dual_plane(), ring, {"swap links=h2:r0a,h6:r0a"}).reason,
              HasSubstr("no route from h1:r0a to h2:r0a"));
  EXPECT_TRUE(predict(announced, ring, {"swap links=h2:r0a,h6:r0a"}).time);
  EXPECT_TRUE(predict(announced, ring, {"swap links=h2:r0a,h2:r0b"}).fails);
}

TEST(Predictor, FailoverUsesWhatIsLeft) {
  const Fabric fabric = dual_plane();
  Workload workload = ring;
  EXPECT_TRUE(predict(fabric, workload, {"plane_down plane=a"}).fails);
  workload.failover = FailoverMode::on;
  EXPECT_NEAR(slowdown(fabric, workload, {"plane_down plane=a"}), ring_bytes(1) / ring_bytes(2),
              1e-6);
  EXPECT_TRUE(predict(fabric, workload, {"plane_down plane=a", "down link=h1:r0b"}).fails);
  workload.failover = FailoverMode::adaptive;
  EXPECT_NEAR(slowdown(fabric, workload, {"rate link=h3:r0a factor=0.25"}), 2 / 1.25, 0.01);
}

TEST(Predictor, AveragesOverTheIterationsOfATransientFault) {
  Workload workload = ring;
  workload.iterations = 4;
  EXPECT_NEAR(slowdown(dual_plane(), workload,
                       {"rate link=h3:r0a factor=0.2 at_iteration=2 for_iterations=1"}),
              2, 1e-6);
}

TEST(Predictor, SaysWhatItCannotPrice) {
  const Prediction lossy = predict(dual_plane(), ring, {"loss link=h1:r0a percent=1"});
  EXPECT_FALSE(lossy.time || lossy.fails);
  EXPECT_THAT(lossy.reason, HasSubstr("lost packets"));
  const Workload incast{.call = {Collective::incast, 8_MiB}};
  const Fabric lossless = dual_plane([](ClosSpec& spec) { spec.qos.emplace(); });
  const Fabric shallow = dual_plane([](ClosSpec& spec) { spec.buffer = 100_KiB; });
  EXPECT_THAT(predict(lossless, incast).reason, HasSubstr("PFC"));
  EXPECT_THAT(predict(shallow, incast).reason, HasSubstr("100 KiB buffer"));
  EXPECT_TRUE(predict(lossless, ring).time);
  EXPECT_THAT(predict(generate_clos({.hosts = 4096, .hosts_per_leaf = 64}),
                      {.call = {Collective::all_to_all, 1_GiB}})
                  .reason,
              HasSubstr("million flows"));
}

TEST(Predictor, TenantsShareTheirLinks) {
  const Fabric fabric = dual_plane();
  const Workload half{.call = {.size = 32_MiB}};
  const auto together = Predictor(fabric).predict({{&ring, &half}});
  const Seconds alone = *predict(fabric, ring).time;
  // The smaller ring has half the data, but a whole credit.
  const double credit = (230.0 + 86) / (64 << 20) / ring_bytes(2);
  EXPECT_NEAR(*together[0].time / alone, 1.5 + credit / 2, 1e-6);
  EXPECT_NEAR(*together[1].time / alone, 1 + credit, 1e-6);
}

TEST(Predictor, MoreQueuePairsNarrowTheSpreadOverSeeds) {
  const Fabric fabric = generate_clos({.hosts = 8, .spines = 4});
  Scenario scenario{.workloads = {ring, ring}, .cases = {{.workloads = {"ring", "many"}}}};
  scenario.workloads[1].name = "many";
  scenario.workloads[1].qps = 64;
  scenario.workloads[0].placement = scenario.workloads[1].placement = Placement::scattered;
  const auto plans = plan_scenario(fabric, scenario, 32).front().workloads;
  const Spread one = spread_of(plans[0].times);
  const Spread many = spread_of(plans[1].times);
  EXPECT_GT(one.least, many.most);
  EXPECT_GT(one.most / one.least, many.most / many.least);
}

TEST(Predictor, AgreesWithTheCostModelWhereNothingCollides) {
  const Fabric fabric = generate_clos(
      {.hosts = 8, .hosts_per_leaf = 8, .rails = 4, .planes = 1, .scale_up = {{4, 3600_Gbps}}});
  const Interconnect links{
      .fabric = {400_Gbps, {}, 1 / headers}, .domain = 4, .scale_up = {3600_Gbps}};
  const auto ratio = [&](Collective collective, int method) {
    const traffic::Call call{
        .collective = collective, .size = 1_GiB, .algorithm = Algorithm{method}};
    return *predict(fabric, {.call = call}).time /
           cost_of({collective, 32, call.size, Method{method}}, links).time();
  };
  for (const int method : {0, 1, 2}) {
    EXPECT_NEAR(ratio(Collective::all_reduce, method), 1, 0.02) << method;
  }
  for (const auto collective : {Collective::all_to_all, Collective::all_gather, Collective::incast,
                                Collective::send_recv, Collective::broadcast}) {
    EXPECT_NEAR(ratio(collective, 0), 1, 0.04) << to_string(collective);
  }
}

/// Its kernel sends everything over the first spine.
class OneSpineTestbed final : public Testbed {
 public:
  explicit OneSpineTestbed(const Workload& workload) : workload_(workload) {}
  [[nodiscard]] Result blank_result() const override { return {}; }
  [[nodiscard]] const Fabric* fabric() const override { return &fabric_; }
  CaseResult measure(const Case& /*trial*/) override {
    WorkloadResult result{.asked = workload_};
    for (const QueuePair& pair : queue_pairs(fabric_, workload_)) {
      const Port& first = find_cable(fabric_.cables, pair.from)->b;
      const Port& last = find_cable(fabric_.cables, pair.to)->b;
      const Port& down = find_cable(fabric_.cables, {last.node, "swp5"})->b;
      result.paths.push_back(
          {pair.from, pair.to, 0, {pair.from, {first.node, "swp5"}, down, last}, true});
    }
    return {.workloads = {result}};
  }

 private:
  const Fabric fabric_ = dual_plane();
  const Workload& workload_;
};

TEST(Predictor, InARunItFollowsThePathsThatWereTraced) {
  Scenario scenario{.workloads = {ring}};
  scenario.workloads[0].placement = Placement::scattered;
  for (const char* port : {"swp6", "swp5"}) {
    scenario.cases.push_back(
        {.faults = {{.links = {{"leaf-a1", port}}, .factor = 0.1}}, .workloads = {"ring"}});
  }
  OneSpineTestbed testbed(scenario.workloads[0]);
  const Result result = run_scenario(scenario, testbed, [](const Result&) {});
  EXPECT_NEAR(result.cases[1].workloads[0].predicted.slowdown.value(), 10, 1e-6);
}

}  // namespace
}  // namespace railyard::predict
