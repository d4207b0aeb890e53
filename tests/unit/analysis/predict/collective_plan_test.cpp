#include "controller/analysis/predict/collective_plan.hpp"

#include <gmock/gmock.h>

namespace railyard::predict {
namespace {

/// A run on 8 ranks whose times are exactly those that the cost model gives for `hardware`.
TestsRun run_as_modelled(const Hardware& hardware, const std::vector<Bytes>& sizes) {
  TestsRun run{.line = 3, .collectives = {"all_reduce"}, .ranks = 8};
  for (const Bytes size : sizes) {
    const Seconds time = cost_of({.ranks = 8, .size = size}, hardware.interconnect()).time();
    run.rows.push_back({.size = size, .out_of_place = {.time_us = time.count() * 1e6}});
  }
  return run;
}

TEST(FitToLog, FindsTheEfficiencyOfAKnownRateAndOtherwiseTheRate) {
  const TestsRun run =
      run_as_modelled({.efficiency = {0.5}, .latency = {Seconds{2e-6}}}, {1_KiB, 1_MiB, 1_GiB});
  Hardware known{.port_rate = {400_Gbps, Basis::given}};
  EXPECT_THAT(fit_to_log({run}, "a.log", "", known).warnings, testing::IsEmpty());
  EXPECT_NEAR(known.efficiency.value, 0.5, 1e-6);
  EXPECT_NEAR(known.latency.value.count(), 2e-6, 1e-9);
  EXPECT_EQ(known.efficiency.basis, Basis::fitted);

  Hardware unknown;
  fit_to_log({run}, "a.log", "", unknown);
  EXPECT_NEAR(unknown.port_rate.value / 200_Gbps, 1, 1e-6);
  EXPECT_EQ(unknown.port_rate.basis, Basis::fitted);
}

TEST(FitToLog, NamesTheRunInWarningsAndErrors) {
  Hardware hardware;
  TestsRun run = run_as_modelled(hardware, {1_GiB});
  EXPECT_THAT(fit_to_log({run}, "a.log", "", hardware).warnings,
              testing::ElementsAre("a.log:3: the sizes are too alike to show latency"));
  run.collectives = {"all_reduce", "send_recv"};
  EXPECT_THAT([&] { fit_to_log({run}, "a.log", "", hardware); },
              testing::ThrowsMessage<InputError>(testing::StartsWith("a.log:3: this run is of")));
  EXPECT_EQ(fit_to_log({run}, "a.log", "send_recv", hardware).run.collective,
            traffic::Collective::send_recv);
}

TEST(PlanCollective, UsesThePublishedEfficiencyOfSharpUnlessOneIsGiven) {
  const std::vector<Question> sharp{{.ranks = 64, .size = 1_GiB, .method = Method::sharp}};
  Hardware hardware{.link = "infiniband"};
  EXPECT_EQ(plan_collective(hardware, hardware.interconnect(), sharp, {}).sharp_efficiency, 0.95);
  hardware.efficiency = {0.5, Basis::given};
  EXPECT_FALSE(plan_collective(hardware, hardware.interconnect(), sharp, {}).sharp_efficiency);
}

}  // namespace
}  // namespace railyard::predict
