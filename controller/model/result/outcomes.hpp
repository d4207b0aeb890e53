// Every report must give the same verdict on a run and on its cases, and the same reason for it.
// These functions decide both.
#pragma once

#include "controller/model/result/result.hpp"

namespace railyard {

enum class CaseVerdict { passed, failed, untrusted };

/// Doubt outranks a failed expectation.
CaseVerdict case_verdict(const CaseResult& outcome);
std::size_t count_cases(const Result& result, CaseVerdict ending);
/// Why a case did not pass: its first doubt or failed expectation, and any cause that is known.
std::string main_complaint(const CaseResult& outcome);

/// The run is complete and trusted, and met every expectation.
bool has_passed(const Result& result);
std::vector<std::string> cases_not_run(const Result& result);
/// Why a result is not complete. The text may have several lines.
std::string why_incomplete(const Result& result);

}  // namespace railyard
