#include <gmock/gmock.h>

#include "controller/experiment/sweep/binary_shard.hpp"
#include "controller/experiment/sweep/merge.hpp"
#include "controller/report/text/json.hpp"
#include "controller/report/text/sweep_report.hpp"
#include "controller/system/files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Sharding : public testing::Test {
 protected:
  Sweep plan(SweepRequest request, const std::string& place = "a") {
    folder_.write(place + "/f.toml", "name = \"f\"\nhosts = 4\nplanes = 1\nspines = 0\n");
    request.scenario = folder_.write(place + "/s.toml", R"(fabric = "f.toml"
workload = { name = "ring", collective = "all_reduce", size = "1MiB" })");
    return plan_sweep(request);
  }

  /// For each shard, its points from 1, each with its cases but the baseline: "1:12 2:1".
  static Names shares(const Sweep& sweep, int count) {
    Names all;
    for (int index = 1; index <= count; ++index) {
      Names points;
      for (const Portion& portion : portions_of(sweep, {index, count})) {
        points.push_back(std::to_string(portion.point + 1) + (portion.cases.size() > 1 ? ":" : ""));
        EXPECT_EQ(portion.cases.at(0), 0U);
        for (std::size_t i = 1; i < portion.cases.size(); ++i) {
          points.back() += std::to_string(portion.cases[i]);
        }
      }
      all.push_back(join(points, " "));
    }
    return all;
  }

  /// Results that depend only on the point and the case.
  static Sweep measured(Sweep sweep, Shard shard) {
    for (const Portion& portion : portions_of(sweep, shard)) {
      const Scenario scenario = scenario_of(sweep, portion);
      Result result{.scenario = scenario.name,
                    .environment = {"sandbox", "netns"},
                    .plan = sweep.points[portion.point].lab->fabric};
      for (const Case& trial : scenario.cases) {
        const auto hash = stable_hash(trial.name) + portion.point;
        const Seconds time{1e-6 / 3 * static_cast<double>(1 + hash % 100)};
        CaseResult& outcome = result.cases.emplace_back(CaseResult{trial.name});
        for (const Fault& fault : trial.faults) {
          outcome.faults.push_back({fault, true});
        }
        outcome.workloads.push_back(
            {.asked = scenario.workloads[0],
             .figures =
                 Figures{.time = time, .iteration_times = {time}, .baseline = Seconds{1e-6}}});
        outcome.findings.push_back({.kind = FindingKind::rate, .summary = trial.name});
      }
      record(sweep, portion.point, result);
    }
    return sweep;
  }

  static FoundShard through_file(const Sweep& sweep, Shard shard) {
    const std::string bytes =
        encode_shard({shard, fingerprint_of(sweep), true, measured(sweep, shard)});
    return {shard_folder(shard), decode_shard(bytes, "f")};
  }

  static std::string all_files(const Sweep& sweep) {
    std::string text = sweep_json(sweep) + sweep_csv(sweep) + runs_csv(sweep) + sweep_table(sweep);
    for (const SweepPoint& point : sweep.points) {
      text += result_json(point.result.value());
    }
    return text;
  }

  TempDir folder_;
};

TEST_F(Sharding, SharesAreEvenInWorkAndKeepToTheirLabs) {
  EXPECT_THAT(shares(plan({.vary = {"seed=1..9"}}), 4), ElementsAre("1 2 3", "4 5", "6 7", "8 9"));
  EXPECT_THAT(shares(plan({.vary = {"seed=1..3", "mtu=1500,9000"}}), 2),
              ElementsAre("1 3 5", "2 4 6"));
  EXPECT_THAT(shares(plan({.vary = {"size=1M..16M:x2"}}), 2), ElementsAre("1 2 3 4", "5"));
  EXPECT_THAT(shares(plan({.each_link = "down"}), 2), ElementsAre("1:12", "1:34"));
  EXPECT_THAT(shares(plan({.vary = {"seed=1..3"}, .each_link = "down"}), 2),
              ElementsAre("1:1234 2:12", "2:34 3:1234"));
  EXPECT_THAT(shares(plan({.vary = {"seed=1..2"}}), 3), ElementsAre("1", "2", ""));
}

TEST_F(Sharding, AnyNumberOfShardsMergesIntoTheWholeSweep) {
  const Sweep sweep = plan({.vary = {"seed=1..2", "hosts=2,3"}, .each_link = "rate factor=0.5"});
  const std::string whole = all_files(measured(sweep, {}));
  for (const int count : {1, 2, 3, 7, 12}) {
    std::vector<FoundShard> shards;
    for (int index = count; index >= 1; --index) {
      shards.push_back(through_file(sweep, {index, count}));
    }
    EXPECT_EQ(all_files(merge_shards(shards)), whole) << count;
  }
}

TEST_F(Sharding, ADoubtAboutAnyShardsBaselineReachesTheVerdict) {
  const Sweep sweep = plan({.each_link = "down"});
  std::vector shards{through_file(sweep, {1, 2}), through_file(sweep, {2, 2})};
  EXPECT_FALSE(is_complete(shards[0].record.sweep));
  shards[1].record.sweep.points[0].result->cases[0].doubts = {"busy"};
  const Sweep merged = merge_shards(shards);
  EXPECT_EQ(verdict(merged), ExitCode::untrusted);
  EXPECT_THAT(sweep_table(merged), HasSubstr("in shard 2: busy"));
}

TEST_F(Sharding, EveryShardThatDoesNotFitIsNamed) {
  const Sweep sweep = plan({.vary = {"seed=1..6"}});
  std::vector shards{through_file(plan({.vary = {"seed=2..7"}}), {1, 6}),
                     through_file(plan({.vary = {"qps=1..6"}}), {1, 6}),
                     through_file(sweep, {1, 5}),
                     through_file(sweep, {1, 6}),
                     through_file(sweep, {2, 6}),
                     through_file(plan({.vary = {"seed=1..6"}}, "elsewhere"), {2, 6}),
                     through_file(sweep, {3, 6})};
  shards[3].record.sweep.points[0].result->environment.on = "host";
  shards[6].record.finished = false;
  const std::string message = refusal([&] { merge_shards(shards); });
  for (const char* part :
       {"shard-1-of-6 is of another sweep: its values", R"(it is "s" over "qps")", "it is one of 5",
        "it is from --on host", "shard 2 is given twice", "shard-3-of-6 has not finished",
        "shards 1, 4 to 6 of 6 are missing"}) {
    EXPECT_THAT(message, HasSubstr(part));
  }
}

TEST_F(Sharding, FilesAreFoundBelowAFolderAndChecked) {
  const Sweep sweep = plan({.vary = {"seed=1"}});
  const std::string bytes = encode_shard({{}, 0, true, measured(sweep, {})});
  const auto read = [&](const std::string& content) {
    folder_.write("all/artifact/shard-1-of-1/shard.json", content);
    return read_shards({folder_.path() / "all"});
  };
  EXPECT_EQ(read(bytes).size(), 1U);
  const std::string later = R"(
  "kind": "railyard shard", "format": 2}
)";
  for (const BadInput& bad : std::vector<BadInput>{
           {bytes.substr(0, bytes.size() - 1), "damaged or cut short"},
           {std::string(bytes).insert(bytes.find("ring"), "st"), "damaged or cut short"},
           {R"({"checksum": ")" + checksum_of(later) + "\"," + later, "with one release"},
           {"{}", "not the shard.json of a shard"}}) {
    EXPECT_THAT(refusal([&] { read(bad.text); }), HasSubstr(bad.message));
  }
  EXPECT_THAT(refusal([&] { read_shards({folder_.path() / "a"}); }), HasSubstr("no shard.json"));
}

TEST_F(Sharding, TheBinaryFilesOfTheFirstReleaseAreStillMergedAndChecked) {
  const std::string kept = "tests/released/11549f4/";
  std::vector<FoundShard> shards = read_shards({kept + "shards"});
  EXPECT_EQ(sweep_csv(merge_shards(shards)), read_file(kept + "merged.csv"));
  const std::string bytes = read_file(kept + "shards/shard-1-of-2/shard.bin");
  for (const BadInput& bad :
       std::vector<BadInput>{{bytes.substr(0, bytes.size() - 1), "damaged or cut short"},
                             {std::string(bytes).insert(bytes.find('+'), "9"), "with one release"},
                             {"{}", "not the shard.bin of a shard"}}) {
    EXPECT_THAT(refusal([&] { decode_shard(bad.text, "shard.bin"); }), HasSubstr(bad.message));
  }
}

TEST_F(Sharding, BadShardsAreRefused) {
  for (const BadInput& bad : std::vector<BadInput>{{"", "write I/N"},
                                                   {"/4", "write I/N"},
                                                   {"1/0", "write I/N"},
                                                   {"1/2/3", "write I/N"},
                                                   {"0/4", "count from 1"},
                                                   {"5/4", "1/4 to 4/4"},
                                                   {"1/1001", "at most 1000"}}) {
    EXPECT_THAT(refusal([&] { parse_shard(bad.text); }), HasSubstr(bad.message));
  }
}

}  // namespace
}  // namespace railyard
