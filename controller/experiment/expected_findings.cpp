#include <fmt/core.h>

#include <algorithm>

#include "controller/experiment/expectations.hpp"

namespace railyard {

std::vector<std::string> failed_diagnosis(const std::vector<Expectation>& expectations,
                                          const CaseResult& outcome) {
  const std::vector<Finding>& findings = outcome.findings;
  const std::string first = findings.empty()
                                ? "there is no finding"
                                : fmt::format("the first finding is {}: {}",
                                              to_string(findings[0].kind), findings[0].summary);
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
    if (expected.max_findings && findings.size() > *expected.max_findings) {
      failures.push_back(fmt::format("the count of findings is {}, expected at most {}; {}",
                                     findings.size(), *expected.max_findings, first));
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
