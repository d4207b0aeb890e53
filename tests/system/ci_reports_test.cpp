// junit.xml and summary.md of made-up results, read by real parsers.
#include <gmock/gmock.h>

#include "controller/report/text/junit.hpp"
#include "controller/report/text/markdown.hpp"
#include "tests/system/outside_readers.hpp"

namespace railyard {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

CaseResult measured_case(const std::string& name) {
  const Figures figures{.time = Seconds{0.5}, .iteration_times = {Seconds{0.5}, Seconds{0.5}}};
  return {.name = name, .workloads = {{.asked = {.name = "ring"}, .figures = figures}}};
}

Result result_of_each_standing() {
  Result result{.scenario = "gate",
                .environment = {.on = "sandbox", .dilation = 10},
                .cases = {measured_case("good"), measured_case("slow"), measured_case("busy")},
                .planned_cases = {"good", "slow", "busy", "later"}};
  result.cases[1].failed_expectations = {"ring: too slow"};
  result.cases[1].findings = {{.kind = FindingKind::config, .summary = "leaf-a2 uses one path"}};
  result.cases[2].failed_expectations = {"ring: too slow"};
  result.cases[2].doubts = {"the CPU was busy"};
  return result;
}

TEST(Junit, TellsFailedUntrustedAndUnrunCasesApart) {
  const std::string xml = junit_xml(result_of_each_standing());
  EXPECT_EQ(xpath(xml, "count(//testcase[@name='good']/*[name() != 'system-out'])"), "0");
  EXPECT_EQ(xpath(xml, "//testcase[@name='good']/@time"), "10.000");
  for (const char* part : {"/@message", ""}) {
    EXPECT_THAT(xpath(xml, std::string("//testcase[@name='slow']/failure") + part),
                StartsWith("ring: too slow; the first finding is that leaf-a2 uses one path"));
  }
  EXPECT_EQ(xpath(xml, "//testcase[@name='busy']/error[@type='untrusted']/@message"),
            "the CPU was busy");
  EXPECT_EQ(xpath(xml, "//testcase[@name='later']/skipped/@message"), "not run");
  EXPECT_EQ(xpath(xml,
                  "//testsuite/@tests = count(//testcase) and //testsuite/@errors = count(//error) "
                  "and //testsuite/@failures = count(//failure) and "
                  "//testsuite/@skipped = count(//skipped)"),
            "true");
}

TEST(CiReports, AreGreenOnlyOnceTheLastCaseHasPassed) {
  Result result{.scenario = "gate", .cases = {measured_case("a")}, .planned_cases = {"a", "b"}};
  EXPECT_EQ(xpath(junit_xml(result), "count(//error[@type='cut_short'])"), "1");
  EXPECT_THAT(markdown_summary(result),
              StartsWith("## ❌ Cut short: gate\n\nCases: 1 passed, 1 not run."));
  result.cases.push_back(measured_case("b"));
  result.complete = true;
  EXPECT_EQ(xpath(junit_xml(result), "count(//error | //failure | //skipped)"), "0");
  EXPECT_THAT(markdown_summary(result), StartsWith("## ✅ Passed: gate\n\nCases: 2 passed."));
  result.cases[0].findings = {{.summary = "leaf-a2 uses one path"}};
  EXPECT_THAT(markdown_summary(result), HasSubstr("**Finding:** leaf-a2 uses one path"));
}

TEST(Summary, PutsTroubleBeforeTheFiguresAndFitsAComment) {
  Result result = result_of_each_standing();
  result.cases.insert(result.cases.begin(), 3000, measured_case("one-of-many"));
  result.complete = true;
  const std::string summary = markdown_summary(result);
  EXPECT_LT(summary.size(), 65'536);
  const std::string page = rendered_markdown(summary);
  EXPECT_THAT(xpath(page, "//h2"), HasSubstr("Untrusted"));
  EXPECT_THAT(xpath(page, "//ul[1]"), HasSubstr("Finding: leaf-a2 uses one path"));
  EXPECT_EQ(xpath(page, "//tbody/tr[last()]/td[last()]"), "pass");
  EXPECT_THAT(xpath(page, "/page/p[last()]"), HasSubstr("cut here"));
}

/// Has the text wherever a user's or a node's words can appear.
Result result_saying(const std::string& text) {
  Result result{.scenario = text,
                .fabric = text,
                .warnings = {text},
                .cases = {measured_case(text)},
                .planned_cases = {text, "not " + text},
                .error = text,
                .earlier_run = EarlierRun{text}};
  CaseResult& outcome = result.cases[0];
  outcome.workloads[0].asked.name = text;
  outcome.workloads.push_back({.asked = {.name = text}, .error = text});
  outcome.faults = {{{.kind = FaultKind::config, .node = text, .vtysh = {text}}}};
  outcome.failed_expectations = {text};
  outcome.findings = {{.summary = text, .evidence = text, .remedy = text}};
  return result;
}

TEST(CiReports, KeepAUsersTextAsText) {
  const std::string markup = "count(//*[name() != 'code'])";
  const std::string plain_xml = xpath(junit_xml(result_saying("plain")), markup);
  const std::string plain_page =
      xpath(rendered_markdown(markdown_summary(result_saying("plain"))), markup);
  for (const std::string text :
       {R"("/><b a='1'>R&D &amp; ]]> <!-- </sub>)", "a|b \\| c\\", "``` `x` ~~~ ~~y~~ *z* __w__ #",
        "[a](b) ![c](d) [^1] www.example.com https://example.com me@example.com", "- größe 网络"}) {
    SCOPED_TRACE(text);
    const std::string xml = junit_xml(result_saying(text));
    EXPECT_EQ(xpath(xml, markup), plain_xml);
    EXPECT_EQ(xpath(xml, "//testcase[1]/@name"), text);
    EXPECT_EQ(xpath(xml, "//error"), text);
    const std::string page = rendered_markdown(markdown_summary(result_saying(text)));
    EXPECT_EQ(xpath(page, markup), plain_page);
    EXPECT_EQ(xpath(page, "//tbody/tr[1]/td[1]"), text);
    EXPECT_EQ(xpath(page, "//h3[1]"), "Case " + text);
    EXPECT_EQ(xpath(page, "//pre"), text + "\n");
  }
}

TEST(CiReports, MentionNobodyAndSurviveControlCharacters) {
  const std::string page = rendered_markdown(markdown_summary(result_saying("@team #12 :x: $a$")));
  EXPECT_EQ(xpath(page, "count(//h2/code)"), "4");

  const Result result = result_saying("a\x1b[0m\xff\uFFFF\n\n# b");
  EXPECT_EQ(xpath(junit_xml(result), "//testcase[1]/@name"), "a�[0m��\n\n# b");
  EXPECT_EQ(xpath(rendered_markdown(markdown_summary(result)), "count(//h1)"), "0");
}

}  // namespace
}  // namespace railyard
