#include "controller/analysis/predict/twin_check.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "controller/analysis/predict/sizing.hpp"

namespace railyard::predict {
namespace {

TwinQuestion ask_twin(const PodRequest& request, const std::string& workload,
                      const std::string& fault) {
  const Pod pod = size_pod(request);
  const auto questions = compare_twin(pod.spec, twin_of(pod));
  const auto found = std::ranges::find_if(questions, [&](const TwinQuestion& question) {
    return question.workload == workload && question.fault == fault;
  });
  return questions.at(static_cast<std::size_t>(found - questions.begin()));
}

TEST(TwinCheck, ATwinAnswersForItsHostsButNotForOneOfManyUplinks) {
  const PodRequest pod{.hosts = 64, .radix = 16};
  EXPECT_EQ(ask_twin(pod, "ring", "a host port at half rate").agrees(), true);
  EXPECT_EQ(ask_twin(pod, "all-to-all", "a cable to a spine at half rate").agrees(), false);
}

TEST(TwinCheck, EveryShapeOfPodIsCompared) {
  for (const PodRequest& request :
       {PodRequest{.hosts = 4}, PodRequest{.hosts = 64, .radix = 8},
        PodRequest{
            .hosts = 8, .rails = 4, .radix = 16, .oversubscription = 3, .layout = Layout::tor},
        PodRequest{
            .hosts = 8, .rails = 4, .planes = 2, .radix = 16, .scale_up = {{8, 7200_Gbps}}}}) {
    const Pod pod = size_pod(request);
    for (const TwinQuestion& question : compare_twin(pod.spec, twin_of(pod))) {
      EXPECT_TRUE(question.agrees().has_value()) << question.workload << ", " << question.fault;
    }
  }
}

TEST(TwinCheck, WhatIsTooLargeToPredictIsNotVouchedFor) {
  const TwinQuestion question = ask_twin({.hosts = 20'000}, "all-to-all", "a core down");
  EXPECT_TRUE(question.twin);
  EXPECT_FALSE(question.agrees().has_value());
}

}  // namespace
}  // namespace railyard::predict
