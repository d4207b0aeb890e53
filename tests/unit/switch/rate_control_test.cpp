// The expected rates are worked out from equations 1 to 4 of the DCQCN paper.
#include "controller/switch/rate_control.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace railyard::asic {
namespace {

constexpr double g = 1.0 / 256;

double gbps_at(RateControl& control, double microseconds) {
  return control.rate(Seconds{microseconds * 1e-6}) / 1_Gbps;
}

/// Cut at 0 and 50 us: the rate is 10 Gb/s, and the target 20.
RateControl cut_twice() {
  RateControl control({}, 40_Gbps);
  control.notify({});
  control.notify(Seconds{50e-6});
  return control;
}

TEST(Dcqcn, HalvesAtFirstAndNoSoonerThanItsPeriod) {
  RateControl control({}, 40_Gbps);
  EXPECT_EQ(gbps_at(control, 0), 40);
  control.notify({});
  control.notify(Seconds{10e-6});
  control.notify(Seconds{20e-6});
  EXPECT_EQ(gbps_at(control, 49), 20);
  EXPECT_EQ(gbps_at(control, 51), 10);
}

TEST(Dcqcn, RecoversFastFiveTimesAndThenAdds) {
  RateControl control = cut_twice();
  double current = 10;
  double target = 20;
  for (int step = 1; step <= 100; ++step) {
    target += step > 5 ? 0.04 : 0;
    current = (current + target) / 2;
    EXPECT_NEAR(gbps_at(control, 51 + 55 * step), current, 1e-9) << step;
  }
  EXPECT_EQ(gbps_at(control, 1e6), 40);
}

TEST(Dcqcn, IncreasesFasterOnceBothCountersHavePassed) {
  RateControl control = cut_twice();
  constexpr double moment = 51 + 55 * 8;
  double current = gbps_at(control, moment);
  double target = 20 + 3 * 0.04;
  for (int step = 1; step <= 8; ++step) {
    control.count_sent(Seconds{moment * 1e-6}, {10'000'000});
    target += step > 5 ? (step - 5) * 0.4 : 0.04;
    current = (current + target) / 2;
    EXPECT_NEAR(gbps_at(control, moment), current, 1e-9) << step;
  }
}

TEST(Dcqcn, CutsByAnAlphaThatDecaysWithoutCnps) {
  RateControl control = cut_twice();
  double alpha = 1;
  double time = 50;
  for (const int quiet_periods : {200, 3, 40}) {
    time += 55 * quiet_periods + 1;
    alpha *= std::pow(1 - g, quiet_periods);
    const double before = gbps_at(control, time);
    control.notify(Seconds{time * 1e-6});
    EXPECT_NEAR(gbps_at(control, time), before * (1 - alpha / 2), 1e-9);
    alpha = (1 - g) * alpha + g;
  }
}

TEST(Dcqcn, StopsAtItsLowestRate) {
  RateControl control({}, 40_Gbps);
  for (int cut = 0; cut < 20; ++cut) {
    control.notify(Seconds{cut * 51e-6});
  }
  EXPECT_DOUBLE_EQ(gbps_at(control, 19 * 51 + 1), 0.1);
}

}  // namespace
}  // namespace railyard::asic
