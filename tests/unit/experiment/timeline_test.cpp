#include "controller/experiment/timeline.hpp"

#include <gmock/gmock.h>

namespace railyard {
namespace {

using namespace std::chrono_literals;

TEST(Timeline, RecoveryEndsAtTheFirstIterationFromWhichAllAreFast) {
  const Timeline timeline =
      make_timeline({0s, 1s, 5s, 7s, 8s}, {1s, 4s, 2s, 1s, 1s}, {{1.5s, 3s}}, 1s);
  std::vector<Phase> phases;
  phases.reserve(timeline.iterations.size());
  for (const auto& iteration : timeline.iterations) {
    phases.push_back(iteration.phase);
  }
  EXPECT_THAT(phases, testing::ElementsAre(Phase::before, Phase::during, Phase::after, Phase::after,
                                           Phase::after));
  EXPECT_EQ(timeline.time_to_recover, Seconds{4});
}

TEST(Timeline, AJobThatFailsOrStaysSlowNeverRecovers) {
  const Timeline failed = make_timeline({0s, 1s}, {}, {{1.5s, 3s}}, 1s);
  EXPECT_EQ(failed.iterations.at(1).phase, Phase::during);
  EXPECT_FALSE(failed.time_to_recover);
  EXPECT_FALSE(make_timeline({0s, 4s}, {4s, 2s}, {{0s, 1s}}, 1s).time_to_recover);
}

}  // namespace
}  // namespace railyard
