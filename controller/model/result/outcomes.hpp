// How a run and its cases ended, in the words that the reports for CI share.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

enum class CaseVerdict { passed, failed, untrusted };

/// Doubt outranks a failed expectation.
CaseVerdict case_verdict(const CaseResult& outcome);
std::size_t count_cases(const Result& result, CaseVerdict ending);
/// Of a case that did not pass: the first doubt or failed expectation, and any cause that is known.
std::string main_complaint(const CaseResult& outcome);

/// The run is complete and trusted, and met every expectation.
bool has_passed(const Result& result);
std::vector<std::string> cases_not_run(const Result& result);
/// Of a result that is not complete. It may have several lines.
std::string why_incomplete(const Result& result);

}  // namespace railyard
