#include <fmt/core.h>

#include <algorithm>

#include "controller/experiment/expectations.hpp"

namespace railyard {
namespace {

std::string first_of(const std::vector<Finding>& findings) {
  return findings.empty() ? "there is no finding"
                          : fmt::format("the first finding is {}: {}", to_string(findings[0].kind),
                                        findings[0].summary);
}

std::vector<Finding> counted_findings(std::vector<Finding> findings, const Expectation& expected) {
  std::erase_if(findings, [&](const Finding& finding) {
    return expected.switch_taken_down && names(finding, *expected.switch_taken_down) &&
           (finding.kind == FindingKind::switch_down || finding.kind == FindingKind::down);
  });
  return findings;
}

}  // namespace

std::vector<std::string> failed_diagnosis(const std::vector<Expectation>& expectations,
                                          const CaseResult& outcome) {
  const std::vector<Finding>& findings = outcome.findings;
  const std::string first = first_of(findings);
  // Of several causes, any may be the expected one: which costs most can depend on the workload.
  const auto is_foremost = [&](const auto& matches) {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return (finding.is_cause || &finding == findings.data()) && matches(finding);
    });
  };
  std::vector<std::string> failures;
  for (const Expectation& expected : expectations) {
    if (!outcome.diagnosed && expected.needs_diagnosis()) {
      return {"findings are expected, and no diagnosis ran"};
    }
    if (const auto counted = counted_findings(findings, expected);
        expected.max_findings && counted.size() > *expected.max_findings) {
      failures.push_back(fmt::format("the count of findings is {}, expected at most {}; {}",
                                     counted.size(), *expected.max_findings, first_of(counted)));
    }
    if (expected.finding &&
        !is_foremost([&](const Finding& finding) { return finding.kind == *expected.finding; })) {
      failures.push_back(
          fmt::format("{}; expected the kind {}", first, to_string(*expected.finding)));
    }
    if (expected.finding_at && !is_foremost([&](const Finding& finding) {
          return names(finding, *expected.finding_at);
        })) {
      failures.push_back(fmt::format("{}; expected it to name {}", first, *expected.finding_at));
    }
    if (expected.note && std::ranges::count(outcome.notes, *expected.note, &Finding::kind) == 0) {
      failures.push_back("there is no note of the kind " + to_string(*expected.note));
    }
  }
  return failures;
}

}  // namespace railyard
