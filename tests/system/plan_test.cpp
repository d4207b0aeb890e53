// `railyard plan`, which needs no lab.
#include <gmock/gmock.h>

#include "common/text.hpp"
#include "tests/system/support.hpp"

namespace railyard {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Words plan(const std::string& words) { return split("plan " + words, ' '); }

TEST(Plan, PricesACollectiveWithItsUnits) {
  const json one = railyard_json(plan(
      "collective --collective all_reduce --ranks 32 --size 17.5GB --rate 400G --efficiency 0.85"));
  EXPECT_NEAR(one["time_s"], 0.798, 0.0005);
  EXPECT_NEAR(one["busbw_GBps"], 42.5, 1e-6);
  const json rows = railyard_json(
      plan("collective --ranks 2,8,72 --size 2GiB --rate 900GB/s --flop 1.407e14 --tflops 2250"))
      ["rows"];
  EXPECT_NEAR(rows[1]["speedup"], 2.81, 0.005);
  EXPECT_NEAR(rows[2]["speedup"], 2.15, 0.005);
  EXPECT_NEAR(rows[2]["algbw_GBps"], 456, 0.5);
  EXPECT_NEAR(rows[2]["communication_share"], 0.84, 0.005);
  EXPECT_THAT(railyard(plan("collective --ranks 144 --size 1G --platform rubin-nvl72")).out,
              AllOf(HasSubstr("1800 GB/s per direction"), HasSubstr("preliminary")));
}

TEST(Plan, CalibratesOnALog) {
  const TempDir folder;
  // Four ranks, at 2 us a step and 40 GB/s.
  const fs::path log = folder.write("run.log", R"(# Collective test starting: all_reduce_perf
#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
       40000         10000     float     sum      -1    13.50    2.96    4.44      0    13.50    2.96    4.44      0
     4000000       1000000     float     sum      -1   162.00   24.69   37.04      0   162.00   24.69   37.04      0
   400000000     100000000     float     sum      -1  15012.0   26.65   39.97      0  15012.0   26.65   39.97      0
)");
  std::string ranks = "# nThread 1 nGpus 1 minBytes 40000 maxBytes 400000000\n# Using devices\n";
  for (const char rank : {'0', '1', '2', '3'}) {
    ranks +=
        std::string("#  Rank  ") + rank + " Group  0 Pid 1 on n" + rank + " device  0 [0x07] GPU\n";
  }
  std::string text = read_file(log);
  write_file(log, text.insert(text.find('\n') + 1, ranks));
  const json fitted = railyard_json(plan("collective --rate 400G --calibrate " + log.string()));
  EXPECT_NEAR(fitted["inputs"]["efficiency"], 0.8, 1e-6);
  EXPECT_NEAR(fitted["inputs"]["latency_s"], 2e-6, 1e-9);
  EXPECT_EQ(fitted["inputs"]["basis"]["efficiency"], "fitted");
  EXPECT_NEAR(fitted["time_s"], 0.015012, 1e-7);
}

TEST(Plan, PricesTheDemoOnAPodThatItSized) {
  EXPECT_EQ(railyard_json(plan("fabric --radix 64 --tiers 3"))["endpoints"], 65536);
  const TempDir folder;
  const std::string pod = folder.path() / "pod.toml";
  const std::string twin = folder.path() / "twin.toml";
  const json sized =
      railyard_json(plan("fabric --gpus 1024 --platform hgx-b300 -o " + pod + " --twin " + twin));
  EXPECT_EQ(sized["leaves"], 64);
  EXPECT_EQ(sized["scale_up_ratio"], 9);
  EXPECT_EQ(sized["basis"]["scale_up_rate_Gbps"], "published");
  EXPECT_THAT(sized.at("twin_questions").dump(),
              testing::AllOf(testing::HasSubstr(R"("twin_answers":true)"),
                             testing::HasSubstr(R"("twin_answers":false)")));
  EXPECT_EQ(railyard({"render", twin, "-o", folder.path() / "lab"}).status, 0);

  const json result = railyard_json(plan("scenario demo --seeds 1 --size 8GiB --fabric " + pod));
  const json& slow = workload_of(result, "slow-cable", "ring");
  EXPECT_EQ(slow["ranks"], 1024);
  EXPECT_NEAR(slow["predicted_slowdown"], 4, 1e-6);
  EXPECT_THAT(slow["bottleneck"]["name"].get<std::string>(), HasSubstr("h3:r0a"));
  const json& broken = workload_of(result, "loud-miswire", "ring");
  EXPECT_EQ(broken["status"], "failed");
  EXPECT_TRUE(broken["time_s"].is_null());
}

TEST(Plan, SaysWhetherAJobsExpertsFitTheDomain) {
  const json inside = railyard_json(plan("job configs/jobs/moe.toml --platform hgx-b300"));
  const json across =
      railyard_json(plan("job configs/jobs/moe.toml --platform hgx-b300 --domain 4"));
  EXPECT_EQ(inside["ep_fits_domain"], true);
  EXPECT_EQ(across["ep_fits_domain"], false);
  EXPECT_EQ(named(inside["traffic"], "experts")["fabric_bytes"], 0);
  EXPECT_GT(across["step_s"], inside["step_s"]);
  EXPECT_EQ(inside["scaling"].back()["gpus"], 16384);
}

TEST(Plan, RefusesBadInputAndKeepsTheUsersFiles) {
  const TempDir folder;
  const fs::path own = folder.write("own.toml", "name = 'mine'\n");
  for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
           {"fabrik", "did you mean \"fabric\"?"},
           {"scenario", "needs a scenario file"},
           {"scenario demo --radix 64", "is for `plan fabric`"},
           {"collective --ranks 8 --rate 400G", "needs --size"},
           {"collective --ranks 1 --size 1G --rate 400G", "--ranks"},
           {"collective --ranks 8 --size 1G --link roce --algorithm sharp", "--link infiniband"},
           {"collective --ranks 8 --size 1G --platform h200-nvl4", "--scale-up-rate"},
           {"fabric --gpus 100 --platform hgx-h100", "use 104"},
           {"fabric --gpus 128 -o " + own.string(), "is not a plan's"}}) {
    const Finished finished = railyard(plan(words));
    EXPECT_EQ(finished.status, 2) << words;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
  EXPECT_EQ(read_file(own), "name = 'mine'\n");
}

}  // namespace
}  // namespace railyard
