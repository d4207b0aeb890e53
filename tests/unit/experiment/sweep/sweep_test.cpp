#include "controller/experiment/sweep/sweep.hpp"

#include <gmock/gmock.h>

#include "common/text.hpp"
#include "controller/experiment/sweep/grid.hpp"
#include "controller/model/result/sweep_summary.hpp"
#include "controller/report/text/sweep_report.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* two_cases = R"(
fabric = "fabric.toml"
workload = [{ name = "ring", collective = "all_reduce", size = "1MiB" },
            { name = "mesh", collective = "all_to_all", size = "1MiB", qps = 2 }]
[[case]]
name = "lossy"
faults = [{ kind = "rate", link = "h1:r0a", factor = 0.5 },
          { kind = "loss", link = "h2:r0a", percent = 1 }]
[[case]]
name = "damaged"
faults = { kind = "corrupt", link = "h2:r0a", percent = 1 }
)";

class Sweeps : public testing::Test {
 protected:
  Sweep plan(SweepRequest request, const std::string& scenario = two_cases) {
    folder_.write("fabric.toml", "name = \"f\"\nhosts = 2\nhosts_per_leaf = 1\nplanes = 1\n");
    request.scenario = folder_.write("s.toml", scenario);
    return plan_sweep(request);
  }

  Scenario with(const std::string& setting) { return plan({.vary = {setting}}).points[0].scenario; }

  /// The first workload of each case took so many microseconds; 0 stands for a failure.
  static void give_times(Sweep& sweep, std::size_t index, const std::vector<double>& times) {
    const Scenario& scenario = sweep.points[index].scenario;
    Result result{.complete = times.size() == scenario.cases.size()};
    for (std::size_t i = 0; i < times.size(); ++i) {
      CaseResult& outcome = result.cases.emplace_back(CaseResult{scenario.cases[i].name});
      for (const Fault& fault : scenario.cases[i].faults) {
        outcome.faults.push_back({fault, true});
      }
      WorkloadResult& workload =
          outcome.workloads.emplace_back(WorkloadResult{scenario.workloads[0]});
      if (times[i] > 0) {
        workload.figures = {.time = Seconds{times[i] * 1e-6}, .baseline = Seconds{times[0] * 1e-6}};
      } else {
        workload.error = "rank 1 said \"no\", twice";
        outcome.failed_expectations = {"it failed"};
      }
    }
    record(sweep, index, result);
  }

  TempDir folder_;
};

TEST(SweepAxes, ListsAndRangesExpand) {
  for (const auto& [text, values] :
       std::map<std::string, std::string>{{"k=1, 4,16", "1 4 16"},
                                          {"k=1..3,8", "1 2 3 8"},
                                          {"k=0.1..0.3:0.1", "0.1 0.2 0.3"},
                                          {"k=1M..9M:x2", "1M 2M 4M 8M"},
                                          {"k=1us..5us:2us", "1us 3us 5us"},
                                          {"k=2..2", "2"},
                                          {"k=[a,b],[c]", "[a,b] [c]"},
                                          {"k=../a.toml", "../a.toml"}}) {
    EXPECT_EQ(join(parse_axis(text).values, " "), values) << text;
  }
}

TEST_F(Sweeps, KeysReachWorkloadsFaultsAndTheSeed) {
  EXPECT_EQ(with("seed=7").workloads[1].call.seed, 7U);
  EXPECT_EQ(with("qps=8").workloads[0].qps, 8);
  EXPECT_EQ(with("qps=8").workloads[1].qps, 8);
  for (const std::string key : {"workload.mesh.qps", "mesh.qps", "workloads[1].qps"}) {
    const Scenario scenario = with(key + "=8");
    EXPECT_EQ(scenario.workloads[0].qps, 1) << key;
    EXPECT_EQ(scenario.workloads[1].qps, 8) << key;
  }
  for (const std::string key : {"loss", "loss.percent", "lossy.percent", "case.lossy.percent",
                                "fault.loss.percent", "case.0.faults.1.percent", "percent"}) {
    const Scenario scenario = with(key + "=2.5");
    EXPECT_EQ(scenario.cases[1].faults[1].percent, 2.5) << key;
    EXPECT_EQ(scenario.cases[2].faults[0].percent, key == "percent" ? 2.5 : 1) << key;
  }
  EXPECT_EQ(with("direction=tx").cases[1].faults[0].direction, Direction::tx);
  EXPECT_THAT(with("ring.hosts=[h2, h1]").workloads[0].hosts, ElementsAre("h2", "h1"));
}

TEST_F(Sweeps, PointsShareALabUnlessTheFabricDiffers) {
  const Sweep sweep = plan({.vary = {"qps=1,2", "spines=1,3"}});
  ASSERT_EQ(sweep.points.size(), 4U);
  EXPECT_EQ(describe(sweep, sweep.points[1]), "qps=1 spines=3");
  EXPECT_EQ(sweep.points[0].lab, sweep.points[2].lab);
  EXPECT_EQ(sweep.points[0].lab->fabric.cables.size(), 4U);
  EXPECT_EQ(sweep.points[1].lab->fabric.cables.size(), 8U);
}

TEST_F(Sweeps, BesideAContainerlabFileTheScenarioHoldsTheLabsKeys) {
  const std::string scenario =
      "hosts = [\"h1\", \"h2\"]\nworkload = { name = \"a\", collective = \"all_reduce\", size = "
      "\"1M\" }\n"
      "fabric = \"" +
      std::filesystem::absolute("topologies/dual-plane/dual-plane.clab.yml").string() + "\"";
  const Sweep sweep = plan({.vary = {"port_rate=100G,200G"}}, scenario);
  EXPECT_EQ(sweep.points[1].lab->fabric.cables[0].rate, 200_Gbps);
  EXPECT_THAT(refusal([&] { plan({.vary = {"spines=1"}}, scenario); }),
              HasSubstr("containerlab file"));
}

TEST_F(Sweeps, DiagnosisRunsOnlyWhereItIsWanted) {
  const auto diagnoses = [&](bool flag, const std::string& scenario) {
    return plan({.vary = {"qps=1"}, .diagnose = flag}, scenario).points[0].scenario.diagnose;
  };
  const std::string plain = two_cases;
  EXPECT_FALSE(diagnoses(false, plain));
  EXPECT_TRUE(diagnoses(true, plain));
  EXPECT_TRUE(diagnoses(false, "diagnose = true\n" + plain));
  EXPECT_TRUE(diagnoses(false, plain + "expect = { max_findings = 1 }"));
}

TEST_F(Sweeps, BadGridsAreRefused) {
  for (const BadInput& bad : std::vector<BadInput>{
           {"qps", "write KEY=A,B"},
           {"qps=1,,2", "a value is empty"},
           {"qps=1..3,2", "\"2\" is given twice"},
           {"qps=8..1", "is not a range"},
           {"qps=1..", "is not a range"},
           {"qps=1..4:0", "is not a range"},
           {"size=1K..1M", "in one unit"},
           {"percent=0.1..1", "needs a step"},
           {"seed=1..99999999", "more than 10000 points"},
           {"qpss=1", "did you mean \"qps\""},
           {"ring.qpss=1", "did you mean \"qps\""},
           {"rnig.qps=1", "it has workload.ring, workload.mesh, case.lossy"},
           {"workload.5.qps=1", "no such workload"},
           {"delay=1us", "no such fault"},
           {"ring.name=a", "a name cannot vary"},
           {"qps=1 ring.qps=2", "--vary qps=1 sets the same key"},
           {"qps=1,0", "--vary qps=0: \"qps\" must be a whole number"},
           {"seed=3 hosts=2,1", "at the point seed=3 hosts=1"},
       }) {
    EXPECT_THAT(refusal([&] { plan({.vary = split(bad.text, ' ')}); }), HasSubstr(bad.message))
        << bad.text;
  }
  for (const BadInput& bad : std::vector<BadInput>{{"swap", "unknown fault of one cable"},
                                                   {"rate", "lacks the key \"factor\""},
                                                   {"down link=h1:r0a", "each cable in turn"}}) {
    EXPECT_THAT(refusal([&] { plan({.each_link = bad.text}); }), HasSubstr(bad.message));
  }
  EXPECT_THAT(refusal([&] { plan({.each_link = "down", .links = {"h9"}}); }),
              HasSubstr("no cable ends at"));
}

TEST_F(Sweeps, SeedsAreSummarisedAndFailuresAreNoSamples) {
  Sweep sweep = plan({.vary = {"seed=1..4", "qps=1,2"}});
  give_times(sweep, 0, {10, 20, 10});
  give_times(sweep, 2, {20, 0, 20});
  give_times(sweep, 4, {60, 240});
  const auto rows = summarise(sweep);
  ASSERT_EQ(rows.size(), 3U);
  const Spread time = rows[0].spread(time_figure).value();
  EXPECT_NEAR(time.mean, 30e-6, 1e-12);
  EXPECT_NEAR(time.deviation.value(), 26.4575e-6, 1e-10);
  EXPECT_NEAR(rows[1].spread(slowdown_figure).value().mean, 3, 1e-9);
  EXPECT_THAT(sweep_table(sweep),
              testing::AllOf(HasSubstr("1 of 3 failed"), HasSubstr("10.0..60.0"),
                             HasSubstr("seed=2 qps=1  lossy  unmet")));
  EXPECT_THAT(sweep_csv(sweep), HasSubstr("\n1,lossy,ring,3,1,false,true,0.00013,"));
  EXPECT_THAT(runs_csv(sweep), HasSubstr(",\"rank 1 said \"\"no\"\", twice\"\n"));
  sweep.points[0].result->cases[0].name = "=1+1";
  EXPECT_THAT(runs_csv(sweep), HasSubstr(",'=1+1,"));
  EXPECT_FALSE(is_complete(sweep));
  EXPECT_EQ(verdict(sweep), ExitCode::fabric_at_fault);
  sweep.points[0].result->cases[0].doubts = {"busy"};
  EXPECT_EQ(verdict(sweep), ExitCode::untrusted);
}

TEST_F(Sweeps, CablesAreRankedByDamageAndAFailureIsAResult) {
  Sweep sweep = plan({.vary = {"factor=0.25", "spines=1"}, .each_link = "rate"});
  EXPECT_EQ(sweep.points[0].scenario.cases.at(4).faults.at(0).factor, 0.25);
  give_times(sweep, 0, {10, 20, 40, 0, 40.01});
  Names ranking;
  for (const SummaryRow& row : summarise(sweep)) {
    ranking.push_back(std::to_string(row.rank) + " " + row.case_name);
  }
  EXPECT_THAT(ranking, ElementsAre("0 baseline", "1 leaf-a1:swp2", "2 h2:r0a", "2 leaf-a2:swp2",
                                   "4 h1:r0a"));
  EXPECT_EQ(verdict(sweep), ExitCode::ok);
  EXPECT_EQ(
      plan({.each_link = "down", .links = {"spine-?2", "h1:r0a"}}).points[0].scenario.cases.size(),
      4U);
}

}  // namespace
}  // namespace railyard
