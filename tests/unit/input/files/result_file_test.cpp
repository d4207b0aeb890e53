#include "controller/input/files/result_file.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "controller/experiment/result_files.hpp"
#include "controller/model/fabric/clos.hpp"
#include "controller/report/html/result_page.hpp"
#include "controller/report/text/json.hpp"
#include "controller/report/text/junit.hpp"
#include "controller/report/text/markdown.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/temp_dir.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;
using testing::Not;

class StoredResults : public testing::Test {
 protected:
  /// A job with a transient fault, and a collective that failed. No number is round.
  static Result made_up(const std::string& ports, int hosts) {
    const Fabric fabric = generate_clos({.hosts = hosts, .planes = 1, .spines = 0});
    const Cable& cable = fabric.cables.front();
    const Seconds time{1e-4 / 3};
    WorkloadResult job{
        .asked = {.name = "step",
                  .script = std::make_shared<Script>(Script{"job", 7}),
                  .iterations = 2},
        .ranks = 2,
        .rank_names = {"h1", "h2"},
        .figures = Figures{.time = time * 2,
                           .iteration_times = {time, time * 3},
                           .bus_bandwidth = 100_Gbps / 7,
                           .baseline = time / 1.1,
                           .drops = 3,
                           .step = StepFigures{time, time / 7, time / 9, 0.3, {{time, time}}}},
        .flows = {{0, 1, "verbs", 0, 1_MiB}, {1, 0, "shm", std::nullopt, 1_KiB}},
        .failovers = {{0, 1, 0, 2, true}},
        .paths = {{cable.a, fabric.cables.back().a, 49152, {cable.a}, true}},
        .predicted = {time, 1.7},
        .timeline = Timeline{{{}, {time, Phase::during}}, time, time * 2},
        .links = {{.from = cable.a,
                   .to = cable.b,
                   .bytes = 1_MiB,
                   .priorities = {{.priority = 3, .ecn_marks = 5, .paused = time}}}}};
    for (const Cable& each : fabric.cables) {
      const Bytes depth{(99 - job.queues.size()) << 10U};
      job.queues.push_back({each.b, {}, {{time * job.queues.size(), time, {}, depth, {}, depth}}});
      job.queues.back().windows.back().priorities_after = {{3, depth}};
    }
    const CaseResult outcome{
        .name = "slow",
        .faults = {{{.links = {cable.a}, .factor = 0.3}, true}},
        .health = Health{2, {"down"}, 4},
        .workloads = {job, {.asked = {.name = "lost", .tcp = true}, .error = "no route"}},
        .links = job.links,
        .failed_expectations = {"too slow"},
        .diagnosed = true,
        .findings = {
            {.kind = FindingKind::rate, .links = {{cable.a, cable.b}}, .summary = "slow"}}};
    return {.scenario = "s",
            .environment = {"sandbox", "netns", "6.1", "rxe", "10.3", 7000, ports, true},
            .cases = {outcome},
            .planned_cases = {"slow", "later"},
            .plan = fabric,
            .error = "it was stopped"};
  }

  static std::string all_reports(const Result& result) {
    return result_json(result) + result_html(result) + junit_xml(result) + markdown_summary(result);
  }

  void report(const Json& document) {
    report_stored_result(folder_.write("result.json", document.dump()), folder_.path());
  }

  TempDir folder_;
};

TEST_F(StoredResults, GiveTheSameReportsAsTheRunDid) {
  for (const char* ports : {"tc", "asic"}) {
    const Result result = made_up(ports, 6);
    EXPECT_THAT(result_html(result), HasSubstr("queue, up to"));
    EXPECT_EQ(all_reports(read_result(folder_.write("result.json", result_json(result)))),
              all_reports(result));
  }
}

TEST_F(StoredResults, OfTheFirstReleaseLoseOnlySomeDrawings) {
  const fs::path kept = "tests/released/11549f4/run";
  report_stored_result(kept, folder_.path());
  for (const char* name : {"junit.xml", "summary.md"}) {
    EXPECT_EQ(read_file(folder_.path() / name), read_file(kept / name));
  }
  const std::string page = read_file(folder_.path() / "report.html");
  EXPECT_THAT(page, HasSubstr("Payload between the ranks"));
  EXPECT_THAT(page, HasSubstr("the page leaves out the load on each cable"));
  EXPECT_THAT(page, Not(HasSubstr("On hardware")));
}

TEST_F(StoredResults, AreRefusedWithThePlaceOfTheDamage) {
  const Json sound = Json::parse(result_json(made_up("tc", 2)));
  for (const auto& [place, value, message] :
       std::vector<std::tuple<std::string, Json, std::string>>{
           {"/format", 2, "has format 2"},
           {"/cases/0/name", nullptr, "cases[0].name should be text, but is missing"},
           {"/cases/0/passed", true, "true only if failed_expectations is empty"},
           {"/cases/0/faults/0/link", "h9:r0a", R"("h9:r0a" has no cable)"},
           {"/cases/0/workloads/0/time_s", "inf", "time_s should be a number of an ordinary size"},
           {"/cases/0/workloads/0/collective", "reduce", "step should be null"},
           {"/cases/0/workloads/0/iteration_times_s", {1}, "timeline.iterations[1] should be"},
           {"/cases/0/workloads/0/paths/0", {"h1:r0a"}, "paths[0] should be a longer list"}}) {
    Json edited = sound;
    edited[Json::json_pointer(place)] = value;
    EXPECT_THAT(refusal([&] { report(edited); }), HasSubstr(message)) << place;
  }
}

TEST_F(StoredResults, WithAnyValueEditedAreReportedOrRefused) {
  const Json sound = Json::parse(result_json(made_up("asic", 2)));
  const Json leaves = sound.flatten();
  for (const auto& [place, leaf] : leaves.items()) {
    for (const Json& value : leaf.is_number() ? Json{0, -1, 999'999'999} : Json{nullptr, "x:y"}) {
      Json edited = sound;
      edited[Json::json_pointer(place)] = value;
      try {
        report(edited);
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), HasSubstr("result.json: ")) << place;
      }
    }
  }
}

TEST_F(StoredResults, HoldEachDistinctPathOnce) {
  Result result = made_up("tc", 2);
  std::vector<Path>& paths = result.cases.at(0).workloads.at(0).paths;
  paths.resize(4, paths.front());
  paths[1].source_port += 1;
  paths[2].hops.push_back(result.plan->cables.back().b);
  EXPECT_EQ(Json::parse(result_json(result))["cases"][0]["workloads"][0]["paths"].size(), 2U);
}

TEST_F(StoredResults, DoNotReplaceAPageThatTheyCannotMakeAgain) {
  const fs::path page = folder_.write("report.html", "the run's own page");
  const Json first_release = Json::parse(read_file("tests/released/11549f4/run/result.json"));
  EXPECT_THAT(refusal([&] { report(first_release); }), HasSubstr("has drawings that"));
  folder_.write("sweep.json", "{}");
  EXPECT_THAT(refusal([&] { report(Json::parse(result_json(made_up("tc", 2)))); }),
              HasSubstr("is a sweep's"));
  EXPECT_EQ(read_file(page), "the run's own page");
}

TEST_F(StoredResults, AreNeverReplacedByAReport) {
  const std::string text = result_json(made_up("tc", 2));
  const fs::path file = folder_.write("summary.md", text);
  EXPECT_THAT(refusal([&] { report_stored_result(file, folder_.path()); }),
              HasSubstr("would replace this file"));
  EXPECT_EQ(read_file(file), text);
}

}  // namespace
}  // namespace railyard
