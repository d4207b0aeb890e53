#include "controller/analysis/predict/sharing.hpp"

#include <gmock/gmock.h>

#include <random>

#include "controller/analysis/predict/program_run.hpp"

namespace railyard::predict {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using Numbers = std::vector<double>;

Routes routes_of(const std::vector<std::vector<LinkId>>& paths) {
  Routes routes;
  for (const auto& path : paths) {
    routes.links.insert(routes.links.end(), path.begin(), path.end());
    routes.close();
  }
  return routes;
}

TEST(Sharing, AFlowTakesWhatSlowerOnesLeave) {
  const Routes routes = routes_of({{0}, {0, 1}, {1}, {1}});
  EXPECT_THAT(fair_rates(routes, {99, 99, 99, 99}, {10, 6}),
              Pointwise(DoubleNear(1e-9), Numbers{8, 2, 2, 2}));
  EXPECT_THAT(fair_rates(routes, {5, 99, 1, 0}, {10, 6}),
              Pointwise(DoubleNear(1e-9), Numbers{5, 5, 1, 0}));
}

TEST(Sharing, FairnessCanTakeLongerThanTheBusiestLink) {
  // The long flow has a quarter of link 0 for 4 s, and then all of link 1 for 4.5 s.
  const Routes routes = routes_of({{0}, {0}, {0}, {0, 1}});
  EXPECT_NEAR(time_to_drain(routes, {1, 1, 1, 3.25}, {1, 0.5}).count(), 8.5, 1e-6);
}

/// Shares anew whenever a flow ends.
double exact_time(const Routes& routes, Numbers bytes, const Numbers& capacities) {
  double time = 0;
  while (std::ranges::max(bytes) > 0) {
    Numbers limits;
    for (const double left : bytes) {
      limits.push_back(left > 0 ? 1e9 : 0);
    }
    const Numbers rates = fair_rates(routes, limits, capacities);
    double span = 1e9;
    for (std::size_t flow = 0; flow < bytes.size(); ++flow) {
      span = bytes[flow] > 0 ? std::min(span, bytes[flow] / rates[flow]) : span;
    }
    for (std::size_t flow = 0; flow < bytes.size(); ++flow) {
      bytes[flow] -= rates[flow] * span + 1e-12;
    }
    time += span;
  }
  return time;
}

TEST(Sharing, RoundsComeCloseToSharingAtEveryEnd) {
  std::mt19937 random(1);
  const auto draw = [&](unsigned count) { return static_cast<LinkId>(random() % count); };
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<std::vector<LinkId>> paths;
    Numbers bytes;
    Numbers capacities;
    for (int flow = 0; flow < 60; ++flow) {
      paths.push_back({draw(6), 6 + draw(6), 12 + draw(6)});
      bytes.push_back(1 + draw(100));
      capacities.push_back(4 + draw(4));
    }
    const Routes routes = routes_of(paths);
    EXPECT_NEAR(
        time_to_drain(routes, bytes, capacities).count() / exact_time(routes, bytes, capacities), 1,
        0.02);
  }
}

TEST(ProgramRun, OverlapsAsynchronousCallsAndSharesTheirLinks) {
  using traffic::Communicate;
  using traffic::Compute;
  const std::vector<Leg> legs{{Seconds{2}, 1, {{0, Seconds{2}}}}};
  const auto time_of = [&](const std::vector<traffic::Operation>& list, int iterations = 1) {
    const traffic::Program program{{{0, 1}, {0, 1}}, {list, list}};
    return run_programs({{&program, iterations, [&](const Communicate&) -> auto& { return legs; }}},
                        1)[0]
        .count();
  };
  const Communicate background{.async = true};
  EXPECT_DOUBLE_EQ(time_of({Communicate{}, Compute{Seconds{3}}}), 5);
  EXPECT_DOUBLE_EQ(time_of({background, Compute{Seconds{3}}}), 3);
  EXPECT_DOUBLE_EQ(time_of({background, traffic::Wait{}, Compute{Seconds{3}}}), 5);
  EXPECT_DOUBLE_EQ(time_of({background, Compute{Seconds{1}}}, 3), 6);
  EXPECT_DOUBLE_EQ(time_of({background, Compute{Seconds{1}}, Communicate{.group = 1}}), 4);
}

}  // namespace
}  // namespace railyard::predict
