#include "controller/analysis/compare/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "controller/analysis/compare/comparison.hpp"
#include "controller/input/document/input_file.hpp"
#include "controller/model/scenario/placement.hpp"
#include "controller/report/text/json.hpp"

namespace railyard {
namespace {

JsonInput read_baseline_file(const std::string& file) {
  constexpr auto no_result =
      "this is no result of `railyard run`; give --baseline a result.json, or its folder";
  const std::string text = read_text(file, 256_MiB);
  if (!trim(text).starts_with('{')) {
    fail_at({file}, no_result);
  }
  JsonInput document = JsonInput::parse(text, file);
  check_is_result(document, file, no_result);
  return document;
}

JsonInput as_document(const Result& result) {
  return JsonInput::parse(result_json(result), "this run");
}

/// What the run will do, without figures. On hardware only the launcher knows the ranks.
Result outline_of(Result result, const Scenario& scenario) {
  for (const Case& trial : scenario.cases) {
    CaseResult& outcome = result.cases.emplace_back(CaseResult{.name = trial.name});
    for (const Fault& fault : trial.faults) {
      outcome.faults.push_back({fault});
    }
    for (const std::string& name : trial.workloads) {
      const Workload& asked = workload_named(scenario, name);
      WorkloadResult& workload = outcome.workloads.emplace_back(WorkloadResult{.asked = asked});
      if (result.plan) {
        workload.ranks = static_cast<int>(place_ranks(*result.plan, asked).size());
        workload.size =
            asked.script ? used_size(asked.script->program) : used_size(asked.call, workload.ranks);
      }
    }
  }
  return result;
}

bool is_known_to_differ(const WorkloadPair& pair) {
  return pair.after.ranks > 0 ? !pair.difference.empty()
                              : pair.before.collective != pair.after.collective;
}

/// Why each case or workload cannot be compared.
std::vector<std::string> mismatches_in(const ResultComparison& comparison) {
  std::vector<std::string> found;
  found.reserve(comparison.remarks.only_old.size() + comparison.remarks.only_new.size());
  for (const std::string& name : comparison.remarks.only_old) {
    found.push_back(name + " is only in the baseline");
  }
  for (const std::string& name : comparison.remarks.only_new) {
    found.push_back(name + " is not in the baseline");
  }
  for (const CasePair& outcome : comparison.cases) {
    if (!outcome.same_faults) {
      found.push_back(fmt::format("case {} had other faults", outcome.name));
    }
    for (const WorkloadPair& pair : outcome.workloads) {
      if (is_known_to_differ(pair)) {
        found.push_back(fmt::format("workload {} of case {} did other work: {}", pair.name,
                                    outcome.name,
                                    pair.after.ranks > 0 ? pair.difference : "another collective"));
      }
    }
  }
  return found;
}

bool has_time_to_compare(const CasePair& outcome) {
  return outcome.same_faults && std::ranges::any_of(outcome.workloads, [](const auto& pair) {
           return pair.before.value(time_figure) && !is_known_to_differ(pair);
         });
}

/// Empty if the workload is no worse.
std::string regression_of(const WorkloadPair& pair, double tolerance) {
  const std::string was = to_string(Seconds{pair.before.value(time_figure).value()});
  if (!pair.time_ratio) {
    return fmt::format("{}: failed, and took {} in the earlier run", pair.name, was);
  }
  return *pair.time_ratio <= 1 + tolerance
             ? ""
             : fmt::format(
                   "{}: took {}, which is {:.1f}% longer than the earlier run's {}; the tolerance "
                   "is {:g}%",
                   pair.name, to_string(Seconds{pair.after.value(time_figure).value()}),
                   (*pair.time_ratio - 1) * 100, was, tolerance * 100);
}

void judge_case(CaseResult& outcome, const std::vector<WorkloadPair>& pairs,
                const BaselineRequest& request) {
  for (WorkloadResult& workload : outcome.workloads) {
    const auto pair = std::ranges::find(pairs, workload.asked.name, &WorkloadPair::name);
    if (pair == pairs.end()) {
      continue;
    }
    std::string complaint;
    if (pair->difference.empty() && pair->before.value(time_figure)) {
      workload.earlier_time = Seconds{*pair->before.value(time_figure)};
      complaint = regression_of(*pair, request.tolerance);
    } else if (!pair->difference.empty() && !request.allow_unmatched) {
      complaint = fmt::format("{}: cannot be compared with the earlier run: {}", pair->name,
                              pair->difference);
    }
    if (!complaint.empty()) {
      outcome.failed_expectations.push_back(complaint);
    }
  }
}

}  // namespace

Baseline::Baseline(BaselineRequest request, const Result& start, const Scenario& scenario)
    : request_(std::move(request)), document_(read_baseline_file(result_file_at(request_.path))) {
  request_.path = result_file_at(request_.path);
  check_is_sound();
  check_fits(as_document(outline_of(start, scenario)));
}

void Baseline::check_is_sound() const {
  std::error_code ignored;
  const auto previous = request_.path.parent_path() / "result.previous.json";
  const auto refuse = [&](const std::string& cause) {
    const bool is_kept = previous != request_.path && std::filesystem::exists(previous, ignored);
    fail_at({file()}, fmt::format("{}; give --baseline the result of a sound run{}", cause,
                                  is_kept ? ", perhaps " + previous.string() : ""));
  };
  if (!document_["complete"].truth()) {
    refuse("the baseline's run was cut short");
  }
  for (const JsonInput& outcome : document_["cases"].items()) {
    const std::string name = in_quotes(outcome["name"].text());
    if (!outcome["trusted"].truth()) {
      refuse(fmt::format("the baseline's case {} is untrusted", name));
    }
    for (const JsonInput& workload : outcome["workloads"].items()) {
      const auto time = workload["time_s"].number_if_any();
      if (time ? !std::isnormal(*time) || *time < 0 : workload["status"].text() != "failed") {
        refuse(fmt::format("the baseline is damaged: workload {} of case {} has no valid time_s",
                           in_quotes(workload["name"].text()), name));
      }
    }
  }
  if (document_["earlier_run"] && !document_["passed"].truth() &&
      std::filesystem::equivalent(request_.path, request_.output, ignored)) {
    refuse("the run that wrote this failed, and repeating it would now hide a regression");
  }
}

void Baseline::check_fits(const JsonInput& planned) {
  for (const std::string& changes :
       {describe_changes(document_["environment"], planned["environment"],
                         {"on", "clock", "ports"}),
        describe_changes(document_, planned, {"fabric", "seed"})}) {
    if (!changes.empty()) {
      fail_at({file()}, fmt::format("the baseline cannot be compared with this run: {}; make a new "
                                    "one, with the same settings",
                                    changes));
    }
  }
  const ResultComparison comparison = compare_results(document_, planned);
  not_compared_ = mismatches_in(comparison);
  const bool compares_some = std::ranges::any_of(comparison.cases, has_time_to_compare);
  if (!compares_some && not_compared_.empty()) {
    fail_at({file()}, "every workload of the baseline failed; give the result of a sound run");
  }
  if (!compares_some || (!not_compared_.empty() && !request_.allow_unmatched)) {
    fail_at({file()},
            fmt::format("the baseline does not match the scenario:\n  {}\nMake a new one with this "
                        "scenario{}.",
                        join(not_compared_, "\n  "),
                        compares_some ? ", or add --allow-unmatched to compare the rest" : ""));
  }
}

std::vector<std::string> Baseline::warnings(const Result& result) const {
  const JsonInput now = as_document(result);
  std::vector<std::string> all;
  // Only a complete result has every case, and on hardware the ranks.
  for (const std::string& mismatch :
       result.complete ? mismatches_in(compare_results(document_, now)) : not_compared_) {
    all.push_back("not compared: " + mismatch);
  }
  if (!document_["passed"].truth()) {
    all.push_back(fmt::format("the baseline {} did not meet its own expectations", file()));
  }
  const std::string changes =
      describe_changes(document_["environment"], now["environment"],
                       {"launcher", "kernel", "transport", "dilation", "version"});
  if (!result.cases.empty() && !changes.empty()) {
    all.push_back("since the baseline, " + changes);
  }
  return all;
}

Result Baseline::judge(Result result) const {
  result.earlier_run = {file(), request_.tolerance};
  std::ranges::move(warnings(result), std::back_inserter(result.warnings));
  const ResultComparison comparison = compare_results(document_, as_document(result));
  for (CaseResult& outcome : result.cases) {
    const auto pairs = std::ranges::find(comparison.cases, outcome.name, &CasePair::name);
    if (pairs != comparison.cases.end() && pairs->same_faults) {
      judge_case(outcome, pairs->workloads, request_);
    }
  }
  return result;
}

}  // namespace railyard
