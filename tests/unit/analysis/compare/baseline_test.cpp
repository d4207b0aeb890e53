#include "controller/analysis/compare/baseline.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "controller/input/files/digest_file.hpp"
#include "controller/input/files/result_file.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/report/text/json.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Baselines : public testing::Test {
 protected:
  Baselines() {
    folder_.write("fabric.toml", "name = 'f'\nhosts = 4\n");
    loaded_ = load_scenario(folder_.write("s.toml", R"(fabric = "fabric.toml"
      workload = [{ name = "ring", collective = "all_reduce", size = "1MiB" }]
      case = [{ name = "lossy", faults = [{ kind = "loss", link = "h1:r0a", percent = 1 }] }])"),
                            {});
    start_ = {.fabric = "f", .environment = {.on = "sandbox"}, .plan = loaded_.lab->fabric};
    earlier_ = Json::parse(result_json(taking({100, 200})));
  }

  /// Microseconds, for each case so far; 0 stands for a failure.
  [[nodiscard]] Result taking(const std::vector<double>& times) const {
    Result result = start_;
    for (const double time : times) {
      const Case& trial = loaded_.scenario.cases.at(result.cases.size());
      CaseResult& outcome = result.cases.emplace_back(CaseResult{trial.name});
      for (const Fault& fault : trial.faults) {
        outcome.faults.push_back({fault, true});
      }
      outcome.workloads = {{.asked = loaded_.scenario.workloads[0], .ranks = 4, .size = 1_MiB}};
      if (time > 0) {
        outcome.workloads[0].figures = {.time = Seconds{time * 1e-6}};
      } else {
        outcome.workloads[0].error = "no route";
      }
    }
    result.complete = times.size() == loaded_.scenario.cases.size();
    return result;
  }

  Baseline read(bool allow_unmatched = false, double tolerance = 0.05) {
    folder_.write("old/result.json", earlier_.dump());
    const auto file = result_file_at(folder_.path() / "old");
    return {
        {file, tolerance, allow_unmatched}, read_baseline_file(file, {}), start_, loaded_.scenario};
  }

  Json& at(const std::string& place) { return earlier_[Json::json_pointer(place)]; }

  TempDir folder_;
  LoadedScenario loaded_;
  Result start_;
  Json earlier_;
};

TEST_F(Baselines, FailWhatTakesLongerThanTheToleranceAllows) {
  const Baseline baseline = read();
  std::filesystem::remove_all(folder_.path() / "old");
  const Result result = baseline.judge(taking({104.9, 211}));
  EXPECT_THAT(result.cases[0].failed_expectations, IsEmpty());
  EXPECT_DOUBLE_EQ(result.cases[0].workloads[0].earlier_time.value().count(), 100e-6);
  EXPECT_THAT(result.cases[1].failed_expectations,
              ElementsAre("ring: took 211 us, which is 5.5% longer than the earlier run's 200 us; "
                          "the tolerance is 5%"));
  EXPECT_THAT(result.warnings, IsEmpty());
  EXPECT_EQ(verdict(baseline.judge(taking({50, 200}))), ExitCode::ok);
  EXPECT_EQ(verdict(read(false, 0).judge(taking({100, 200}))), ExitCode::ok);
  EXPECT_THAT(baseline.judge(taking({0})).cases[0].failed_expectations,
              ElementsAre("ring: failed, and took 100 us in the earlier run"));
}

TEST_F(Baselines, RefuseWhatIsUnsoundOrOfOtherWork) {
  const Json sound = earlier_;
  for (const auto& [place, value, message] :
       std::vector<std::tuple<std::string, Json, std::string>>{
           {"/format", 2, "has format 2"},
           {"/complete", false, "cut short"},
           {"/complete", nullptr, "complete"},
           {"/cases/1/trusted", false, R"(case "lossy" is untrusted)"},
           {"/cases/1/workloads/0/time_s", nullptr, "no valid time_s"},
           {"/cases/1/workloads/0/time_s", 0, "no valid time_s"},
           {"/cases/1/workloads/0/time_s", "inf", "time_s"},
           {"/environment/on", "host", "on was host and is sandbox"},
           {"/environment/ports", "asic", "ports was asic and is tc"},
           {"/fabric", "other", "fabric was other and is f"},
           {"/seed", 2, "seed was 2 and is 1"},
           {"/cases", Json::array(), "case baseline is not in the baseline"},
           {"/cases/1/name", "gone", "case gone is only in the baseline"},
           {"/cases/1/workloads/0/name", "old", "workload ring of case lossy is not in the"},
           {"/cases/1/workloads/0/size_bytes", 64, "size_bytes was 64 and is 1048576"},
           {"/cases/1/workloads/0/ranks", 2, "ranks was 2 and is 4"},
           {"/cases/1/faults/0/percent", 2, "case lossy had other faults"}}) {
    earlier_ = sound;
    at(place) = value;
    EXPECT_THAT(refusal([&] { read(); }), HasSubstr(message)) << place;
  }
}

TEST_F(Baselines, MayHaveBeenRewrittenOrMadeByAnotherRelease) {
  at("/cases/1/faults/0/percent") = 1;
  at("/environment/version") = "0.0.1";
  at("/passed") = false;
  EXPECT_THAT(read().judge(taking({100, 200})).warnings,
              ElementsAre(HasSubstr("did not meet its own"), HasSubstr("version was 0.0.1")));
}

TEST_F(Baselines, CompareTheRestOnlyIfAskedAndNeverNothing) {
  at("/cases/1/name") = "gone";
  const Result result = read(true).judge(taking({150, 900}));
  EXPECT_THAT(result.cases[0].failed_expectations, ElementsAre(HasSubstr("50.0% longer")));
  EXPECT_THAT(result.cases[1].failed_expectations, IsEmpty());
  EXPECT_THAT(result.warnings, ElementsAre("not compared: case gone is only in the baseline",
                                           "not compared: case lossy is not in the baseline"));
  at("/cases/0/workloads/0/ranks") = 2;
  EXPECT_THAT(refusal([&] { read(true); }), HasSubstr("does not match the scenario"));
  earlier_ = Json::parse(result_json(taking({0, 0})));
  EXPECT_THAT(refusal([&] { read(true); }), HasSubstr("every workload of the baseline failed"));
}

TEST_F(Baselines, OnHardwareOtherRanksShowOnlyAfterwards) {
  start_.plan.reset();
  at("/cases/0/workloads/0/ranks") = 16;
  EXPECT_THAT(read().judge(taking({100, 200})).cases[0].failed_expectations,
              ElementsAre(HasSubstr("ranks was 16 and is 4")));
}

}  // namespace
}  // namespace railyard
