#include "controller/report/result.hpp"

namespace railyard {

std::string status_of(const WorkloadResult& workload) { return workload.error ? "failed" : "ok"; }

ExitCode verdict(const Result& result) {
  ExitCode code = ExitCode::ok;
  for (const CaseResult& outcome : result.cases) {
    if (!outcome.doubts.empty()) {
      return ExitCode::untrusted;
    }
    if (!outcome.failed_expectations.empty()) {
      code = ExitCode::fabric_at_fault;
    }
  }
  return code;
}

}  // namespace railyard
