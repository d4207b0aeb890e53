// Tests the checks of whether a result shows the fabric, or only the lab.
#include <gmock/gmock.h>

#include "controller/experiment/cpu_share.hpp"
#include "controller/experiment/lab_caveats.hpp"
#include "controller/experiment/wire_check.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/model/fabric/wire.hpp"
#include "controller/model/faults/cut_through.hpp"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Port first_nic{"h1", "r0a"};
const Port first_leaf_port{"leaf-a1", "swp1"};

Fabric pair_of_hosts(std::optional<double> dilation = {}) {
  return generate_clos({.hosts = 2, .planes = 1, .spines = 0, .dilation = dilation});
}

/// Returns a case in which h1 sent 100 full packets to h2, in `wire_times` the time that they need.
CaseResult hundred_packets(double wire_times) {
  const Seconds time = wire_times * (Bytes{417'800} / 400_Gbps);
  return {.workloads = {{.asked = {.name = "w", .call = {.size = {409'600}}},
                         .ranks = 2,
                         .figures = Figures{time, {time}},
                         .transport = "rxe",
                         .path_mtu = 4096,
                         .flows = {{0, 1, "rxe", 0, {409'600}}},
                         .links = {{first_nic, first_leaf_port, {415'400}, 100}}}}};
}

Scenario all_reduce_of(Bytes size, std::vector<Fault> faults = {}) {
  return {.workloads = {{.call = {.size = size}}}, .cases = {{.faults = std::move(faults)}}};
}

TEST(Wire, AFrameTakesItsPreambleChecksumAndGap) {
  EXPECT_EQ(wire_bytes({1514}).count, 1538);
  EXPECT_EQ(wire_bytes({42}).count, 84);
  EXPECT_EQ(wire_bytes({3028}, 2).count, 3076);
  EXPECT_EQ(roce_packet_size(4096, true).on_wire, 4198);
}

TEST(Wire, OnlyHostsAndTheEndsOfSlowCablesWaitForAWholeFrame) {
  const Fabric fabric = pair_of_hosts();
  const auto whole = [&](const std::vector<Fault>& faults) {
    return ports_received_whole(fabric, wiring_under(fabric, faults));
  };
  EXPECT_THAT(whole({}), ElementsAre(first_leaf_port, Port{"leaf-a1", "swp2"}));
  EXPECT_TRUE(whole({{.links = {first_nic}, .factor = 0.9}}).contains(first_nic));
}

TEST(WireCheck, DoubtsAPortThatPassedItsWire) {
  const Fabric fabric = pair_of_hosts();
  EXPECT_THAT(impossible_rates(fabric, {}, hundred_packets(0.975)), IsEmpty());
  EXPECT_THAT(impossible_rates(fabric, {}, hundred_packets(0.96)),
              ElementsAre(HasSubstr("h1:r0a carried 104%")));
}

TEST(WireCheck, HoldsAPortToItsFaultyRateOnlyIfTheFaultLasts) {
  Fault half{.links = {first_nic}, .factor = 0.5};
  EXPECT_THAT(impossible_rates(pair_of_hosts(), {half}, hundred_packets(1)),
              ElementsAre(HasSubstr("200%")));
  half.at_iteration = 2;
  EXPECT_THAT(impossible_rates(pair_of_hosts(), {half}, hundred_packets(1)), IsEmpty());
}

TEST(WireCheck, DoesNotChargeAWorkloadWithOtherTraffic) {
  CaseResult outcome = hundred_packets(1);
  outcome.workloads[0].links[0].bytes = 1_MiB;
  EXPECT_EQ(impossible_rates(pair_of_hosts(), {}, outcome).size(), 1);
  outcome.together = true;
  EXPECT_THAT(impossible_rates(pair_of_hosts(), {}, outcome), IsEmpty());
  outcome = hundred_packets(0.5);
  outcome.together = true;
  EXPECT_EQ(impossible_rates(pair_of_hosts(), {}, outcome).size(), 1);
}

TEST(CpuShare, OnlySmallMessagesRaiseADilationThatWasNotGiven) {
  const Scenario tiny = all_reduce_of({8});
  const Scenario large = all_reduce_of(64_KiB);
  const Scenario timed = all_reduce_of({8}, {{.links = {first_nic}, .duration = Seconds{1}}});
  EXPECT_EQ(dilation_for(pair_of_hosts(), {&large}), 40'000);
  EXPECT_EQ(dilation_for(pair_of_hosts(), {&large, &tiny}), 640'000);
  EXPECT_EQ(dilation_for(pair_of_hosts(40'000), {&tiny}), 40'000);
  EXPECT_EQ(dilation_for(pair_of_hosts(), {&timed}), 40'000);
}

TEST(CpuShare, TheRemedyIsEnoughEvenIfTheCpuWasNeverIdle) {
  // The wire needed a hundredth of the time, so 1,000 times the dilation leaves the CPU a tenth.
  WorkloadResult workload = hundred_packets(100).workloads[0];
  workload.figures->cpu_busy = 1;
  EXPECT_THAT(cpu_doubt(pair_of_hosts(9.5), workload).value(), HasSubstr("`dilation = 10000`"));
  workload.figures->cpu_busy = 0.3;
  EXPECT_FALSE(cpu_doubt(pair_of_hosts(), workload) || cpu_warning(pair_of_hosts(), workload));
  workload.asked.call.size = {8};
  EXPECT_THAT(cpu_warning(pair_of_hosts(), workload).value(), HasSubstr("up to 30%"));
}

TEST(LabCaveats, SoftRoceIsBlamedOnlyWhereHardwareWouldFinish) {
  const auto error_under = [](const std::vector<Fault>& faults, int retry_count = 6) {
    CaseResult outcome = hundred_packets(1);
    WorkloadResult& workload = outcome.workloads[0];
    workload.asked.retry_count = retry_count;
    workload.figures.reset();
    workload.error = "h1/r0 -> h2/r0: transport retry counter exceeded";
    workload.links[0].lost = 20;
    std::vector<std::string> warnings;
    add_lab_caveats(pair_of_hosts(), faults, outcome, warnings);
    return *workload.error;
  };
  const auto loss = [](double percent) {
    return Fault{.kind = FaultKind::loss, .links = {first_nic}, .percent = percent};
  };
  const auto blames = HasSubstr("Soft-RoCE is why");
  EXPECT_THAT(error_under({loss(2)}), blames);
  EXPECT_THAT(error_under({loss(2)}, 1), Not(blames));
  EXPECT_THAT(error_under({loss(80)}), Not(blames));
  EXPECT_THAT(error_under({loss(2), {.kind = FaultKind::blackhole, .links = {{"h2", "r0a"}}}}),
              Not(blames));
}

TEST(LabCaveats, DcqcnNeedsTimeOnlyUnderCongestion) {
  Fabric fabric = pair_of_hosts();
  fabric.qos = {{.ecn = Ecn{}, .dcqcn = Dcqcn{}}};
  std::vector<std::string> warnings;
  const auto added = [&](double wire_times, std::uint64_t marks) {
    CaseResult outcome = hundred_packets(wire_times);
    outcome.workloads[0].links[0].priorities = {{.ecn_marks = marks}};
    return add_lab_caveats(fabric, {}, outcome, warnings);
  };
  EXPECT_THAT(added(1, 0), IsEmpty());
  EXPECT_THAT(added(1000, 5), IsEmpty());
  EXPECT_THAT(added(1, 5), ElementsAre(HasSubstr("DCQCN had no time to act")));
  EXPECT_THAT(added(2, 5), IsEmpty()) << "A workload is warned of once.";
}

}  // namespace
}  // namespace railyard
