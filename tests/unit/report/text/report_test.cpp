#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "controller/report/html/result_page.hpp"
#include "controller/report/text/columns.hpp"
#include "controller/report/text/json.hpp"
#include "controller/report/text/junit.hpp"
#include "controller/report/text/markdown.hpp"
#include "controller/report/text/table.hpp"

namespace railyard {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Result sample() {
  const Figures figures{.time = Seconds{2},
                        .iteration_times = {Seconds{3}, Seconds{1}},
                        .algorithm_bandwidth = 8_Gbps,
                        .bus_bandwidth = 16_Gbps,
                        .efficiency = 0.25,
                        .baseline = Seconds{0.5},
                        .retransmits = 7,
                        .drops = 5};
  const WorkloadResult ring{.asked = {.name = "ring"},
                            .ranks = 8,
                            .size = 4_MiB,
                            .figures = figures,
                            .failovers = {{0, 1, 0, 2, false}, {1, 2, 0, 2, false}}};
  const WorkloadResult job{
      .asked = {.name = "dense", .script = std::make_shared<Script>(Script{"job", 10})},
      .figures = Figures{.time = Seconds{4},
                         .iteration_times = {Seconds{4}},
                         .step = StepFigures{Seconds{2}, {}, Seconds{2}, 0.5, {}, Seconds{3}}}};
  const Fault fault{.links = {{"h3", "r0a"}}, .factor = 0.25, .at_iteration = 2};
  return {.environment = {.on = "sandbox", .dilation = 100, .virtual_time = true},
          .cases = {{.name = "slow",
                     .faults = {{fault, true}},
                     .workloads = {ring, job, {.asked = {.name = "lost"}, .error = "no route"}},
                     .links = {{{"h3", "r0a"}, {"leaf-a1", "swp3"}, 1_KiB}}}},
          .complete = true};
}

void expect_keys(const Json& object, const std::vector<std::string>& keys) {
  for (const auto& key : keys) {
    EXPECT_TRUE(object.contains(key)) << key;
  }
}

TEST(ResultJson, KeepsThePublicKeys) {
  const Json result = Json::parse(result_json(sample()));
  expect_keys(result, {"format", "environment", "passed", "cases"});
  expect_keys(result.at("environment"),
              {"on", "launcher", "kernel", "transport", "clock", "dilation", "ports"});
  const Json& outcome = result.at("cases").at(0);
  expect_keys(outcome,
              {"name", "passed", "trusted", "faults", "workloads", "links", "findings", "notes"});
  expect_keys(outcome.at("faults").at(0), {"kind", "link", "factor", "applied"});
  expect_keys(outcome.at("links").at(0),
              {"from", "to", "bytes", "drops", "ecn_marks", "pause_frames"});
  const Json expected = Json::parse(R"({
    "name": "ring", "collective": "all_reduce", "ranks": 8, "size_bytes": 4194304, "status": "ok",
    "error": null, "wrong": 0, "time_s": 2, "lab_time_s": 200, "algbw_GBps": 1, "busbw_GBps": 2,
    "efficiency": 0.25, "retransmits": 7, "slowdown": 4, "predicted_slowdown": null,
    "iteration_slowdowns": [6, 2], "step": null,
    "iteration_percentiles_s": {"min": 1, "p50": 1, "p90": 3, "p99": 3, "max": 3}})");
  for (const auto& item : expected.items()) {
    EXPECT_EQ(outcome.at("workloads").at(0).at(item.key()), item.value()) << item.key();
  }
}

TEST(ResultJson, AFailureHasNoFiguresAndAJobNoBandwidth) {
  const Json workloads = Json::parse(result_json(sample())).at("cases").at(0).at("workloads");
  for (const char* key :
       {"time_s", "busbw_GBps", "efficiency", "slowdown", "retransmits", "drops"}) {
    EXPECT_TRUE(workloads.at(2).at(key).is_null()) << key;
  }
  const Json& job = workloads.at(1);
  EXPECT_TRUE(job.at("busbw_GBps").is_null());
  EXPECT_EQ(job.at("scale"), 10);
  EXPECT_EQ(job.at("step").at("full_scale_time_s"), 40);
  EXPECT_EQ(job.at("step").at("rank_variance_s2"), 9);
  EXPECT_EQ(job.at("step").at("compute_basis"), "modelled");
}

TEST(ResultTable, ShowsFiguresStepsAndDetails) {
  const std::string table = result_table(sample());
  EXPECT_THAT(table, ContainsRegex("slow +ring +2 s +2.00 GB/s +25.0% +4.00x +- +5 +7 +pass"));
  EXPECT_THAT(table, ContainsRegex("lost +failed( +-){6}\n"));
  EXPECT_THAT(table, ContainsRegex("dense +1/10 +4 s +2 s +- +2 s +50.0% +3 s +40 s"));
  EXPECT_THAT(table, HasSubstr("ring: 6.00x, 2.00x"));
  EXPECT_THAT(table, HasSubstr("ring: 2 pairs of ranks lost plane a in iteration 2"));
  EXPECT_THAT(table, HasSubstr("lost: no route"));
  EXPECT_EQ(align_columns({{"µs", "1"}, {"abc", "22"}}, "<>"), "µs    1\nabc  22\n");
}

TEST(Verdict, DoubtOutranksAFailedExpectation) {
  Result result = sample();
  EXPECT_EQ(verdict(result), ExitCode::ok);
  result.cases[0].failed_expectations = {"too slow"};
  EXPECT_EQ(verdict(result), ExitCode::fabric_at_fault);
  result.cases.push_back({.doubts = {"busy"}});
  EXPECT_EQ(verdict(result), ExitCode::untrusted);
  EXPECT_THAT(result_table(result), HasSubstr("cannot be trusted"));
}

TEST(Reports, ShowTheLineToBlameAsTextEvenIfTheLabDidNotStart) {
  const Finding finding{.kind = FindingKind::config,
                        .summary = "r rejects a route",
                        .config = ConfigLine{"r", "r.conf", 12, "match <b>"}};
  const Result result{.error = "the lab did not converge", .findings = {finding}};
  EXPECT_THAT(result_table(result), HasSubstr("config: r.conf:12: match <b>"));
  EXPECT_THAT(markdown_summary(result), ContainsRegex("Config: .*r.conf:12.* match `<b>`"));
  EXPECT_THAT(junit_xml(result), HasSubstr("r.conf:12: match &lt;b&gt;"));
  EXPECT_THAT(result_html(result), HasSubstr("r.conf:12: match &#60;b&#62;"));
  EXPECT_EQ(Json::parse(result_json(result))["findings"][0]["config"]["line"], 12);
}

}  // namespace
}  // namespace railyard
