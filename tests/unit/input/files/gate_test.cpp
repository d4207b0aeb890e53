#include "controller/input/files/gate.hpp"

#include <gmock/gmock.h>

#include "common/lists.hpp"
#include "controller/experiment/expectations.hpp"
#include "controller/input/files/scenario_file.hpp"
#include "controller/model/fabric/clos.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Scenario gated(const std::string& words) {
  const TempDir folder;
  folder.write("fabric.toml", "name = 'f'\nhosts = 2\n");
  folder.write("job.toml",
               "layers = 2\nhidden = 512\nheads = 2\nsequence = 8\ntflops = 1\ndp = 2\nscale = 1");
  Scenario scenario = load_scenario(folder.write("s.toml", R"(fabric = "fabric.toml"
    diagnose = false
    workload = [{ name = "ring", collective = "all_reduce", size = "1MiB" },
                { name = "a step", job = "job.toml" }]
    case = [{ name = "broken", expect = { status = "failed" } }])"),
                                    {})
                          .scenario;
  add_gate(scenario, words);
  return scenario;
}

/// Both workloads take 2 ms, twice their baseline, and drop 3 packets; the ring reaches 10 GB/s.
Names failures_under(const std::string& words, std::size_t case_index = 0) {
  const Scenario scenario = gated(words);
  CaseResult outcome{.diagnosed = true,
                     .findings = {{.kind = FindingKind::rate, .summary = "it is slow"}}};
  for (const Workload& asked : scenario.workloads) {
    WorkloadResult& workload = outcome.workloads.emplace_back(WorkloadResult{asked});
    if (case_index > 0) {
      workload.error = "no route";
      continue;
    }
    workload.figures = {.time = Seconds{2e-3},
                        .bus_bandwidth = asked.script ? std::nullopt : std::optional(80_Gbps),
                        .baseline = Seconds{1e-3},
                        .drops = 3};
  }
  const auto& expectations = scenario.cases.at(case_index).expectations;
  Names failures = failed_expectations(expectations, outcome.workloads);
  std::ranges::move(failed_diagnosis(expectations, outcome), std::back_inserter(failures));
  return failures;
}

TEST(Gates, BoundEachWorkloadThatHasTheFigure) {
  EXPECT_THAT(failures_under("min_busbw=80Gb/s max_time=2ms max_slowdown=2 max_drops=3"),
              IsEmpty());
  EXPECT_THAT(failures_under("min_busbw=80GB/s"),
              ElementsAre("ring: bus bandwidth is 10 GB/s, expected at least 80 GB/s"));
  EXPECT_THAT(
      failures_under("max_time=1500us"),
      ElementsAre("ring: time is 2 ms, expected at most 1.5 ms", HasSubstr("a step: time")));
  EXPECT_THAT(failures_under("workload='a step' max_drops=0"),
              ElementsAre("a step: the count of drops is 3, expected at most 0"));
}

TEST(Gates, LetAWorkloadFailThatIsMeantToAndCountFindingsOnce) {
  EXPECT_THAT(failures_under("max_slowdown=1 min_busbw=80GB/s", 1), IsEmpty());
  EXPECT_THAT(failures_under("max_findings=0", 1), ElementsAre(HasSubstr("it is slow")));
  EXPECT_THAT(failures_under("case=baseline max_findings=0", 1), IsEmpty());
  EXPECT_TRUE(gated("max_findings=0").diagnose);
  EXPECT_FALSE(gated("max_drops=0").diagnose);
}

TEST(Gates, ThatCouldNeverFailOrAreUnclearAreRefused) {
  for (const BadInput& bad :
       std::vector<BadInput>{{"", "there is no bound"},
                             {"case=baseline", "there is no bound"},
                             {"case=brokn max_drops=0", R"(did you mean "broken")"},
                             {"case=broken max_slowdown=2", "could never fail"},
                             {"workload='a step' min_busbw=1GB/s", "could never fail"},
                             {"status=failed", "belongs in the scenario"},
                             {"min_busbw=90G", "needs its whole unit"},
                             {"min_busbw=90", "needs its whole unit"},
                             {"max_time=3", "is not a time"},
                             {"max_slowdown=nan", "must be a number"},
                             {"max_slowdown=2 from_iteration=2", "ends after iteration 1"},
                             {"min_slowdown=3 max_slowdown=2", "is above max_slowdown"}}) {
    EXPECT_THAT(refusal([&] { gated(bad.text); }), HasSubstr(bad.message)) << bad.text;
  }
}

TEST(EachSwitch, AddsACaseForEachSwitchWithoutHostsAndBoundsApplyToIt) {
  Scenario scenario{.workloads = {{.name = "ring"}},
                    .cases = {{.name = "baseline"}, {.name = "Spine-a1-down"}}};
  EXPECT_EQ(add_switch_cases(scenario, generate_clos({.name = "f", .hosts = 8, .planes = 1})), 2);
  EXPECT_THAT(transformed(scenario.cases, &Case::name),
              ElementsAre("baseline", "Spine-a1-down", "spine-a1-down-2", "spine-a2-down"));
  add_gate(scenario, "max_findings=0");
  const auto& expectations = scenario.cases.back().expectations;
  CaseResult outcome{.workloads = {{.asked = {.name = "ring"}, .error = "no route"}},
                     .diagnosed = true,
                     .findings = {{.kind = FindingKind::switch_down, .nodes = {"spine-a2"}}}};
  EXPECT_THAT(failed_expectations(expectations, outcome.workloads),
              ElementsAre(HasSubstr(R"(expected "ok")")));
  EXPECT_THAT(failed_diagnosis(expectations, outcome), IsEmpty());
  outcome.findings.push_back({.kind = FindingKind::config, .summary = "a route is gone"});
  EXPECT_THAT(failed_diagnosis(expectations, outcome), ElementsAre(HasSubstr("a route is gone")));
}

}  // namespace
}  // namespace railyard
