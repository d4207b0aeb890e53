// All that a report says about one case.
#pragma once

#include "controller/model/result/result.hpp"
#include "controller/report/html/markup.hpp"

namespace railyard::html {

/// " (injected: h3:r0a down)", to follow what happened to a workload.
std::string circumstances_of(const CaseResult& outcome);
/// What happened and why, as a clause. Without a finding it names no cause, only what was injected.
/// Empty if nothing happened.
std::string what_happened(const CaseResult& outcome);

/// A link to the case's section.
Markup case_link(const Result& result, const CaseResult& outcome);
Markup case_section(const Result& result, const CaseResult& outcome, bool with_figures);

}  // namespace railyard::html
