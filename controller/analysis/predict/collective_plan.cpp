#include "controller/analysis/predict/collective_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace railyard::predict {
namespace {

/// Returns a run of the `wanted` collective, or else the first run that can be fitted.
const TestsRun& choose_run(const std::vector<TestsRun>& runs, const std::string& file,
                           const std::string& wanted) {
  const TestsRun* first = nullptr;
  for (const TestsRun& run : runs) {
    if (run.ranks.value_or(0) >= 2 && !run.cpu_time && !run.rows.empty()) {
      if (contains(run.collectives, wanted)) {
        return run;
      }
      first = first != nullptr ? first : &run;
    }
  }
  if (first == nullptr) {
    throw InputError(file +
                     ": there is no timed nccl-tests table of two ranks or more; give the whole "
                     "output of a program such as all_reduce_perf, with its list of ranks");
  }
  return *first;
}

traffic::Collective collective_of(const TestsRun& run) {
  if (run.collectives.size() != 1) {
    throw InputError("this run is of {}; name its collective with --collective",
                     collective_label(run));
  }
  // A gather or a scatter loads one rank's port as an incast does.
  const bool rooted = contains({"gather", "scatter"}, run.collectives.front());
  return rooted ? traffic::Collective::incast : traffic::parse_collective(run.collectives.front());
}

/// Returns the size of the run's scale-up domain. That is less than the hardware's if the run used
/// only some GPUs of each host.
int domain_of(const TestsRun& run, const Hardware& hardware) {
  const int domain = hardware.domain.value;
  if (run.hosts.empty() || !run.lists_all_ranks) {
    return domain;
  }
  const std::int64_t in_host = std::max<std::int64_t>(1, *run.ranks / std::ssize(run.hosts));
  const int rails = hardware.rails.value;
  const int hosts = rails > 1 ? std::max(1, domain / rails) : 1;
  return static_cast<int>(std::min<std::int64_t>(domain, in_host * hosts));
}

/// Returns what `step` returns, and puts `place` before any error.
template <typename Step>
auto at_place(const std::string& place, Step step) {
  try {
    return step();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

/// Copies the fitted figures to those levels of the hardware that the run used.
void adopt_fit(FittedLog& fitted, bool used_scale_up, const std::string& place,
               Hardware& hardware) {
  const Calibration& fit = fitted.fit;
  const auto adopt = [&](auto value, auto& scale_up, auto& fabric) {
    if (used_scale_up) {
      scale_up = {value, Basis::fitted};
    }
    if (fit.on_fabric) {
      fabric = {value, Basis::fitted};
    }
  };
  if (fit.latency_fitted) {
    adopt(fit.latency, hardware.scale_up_latency, hardware.latency);
  } else {
    fitted.warnings.push_back(place + ": the sizes are too alike to show latency");
  }
  if (hardware.port_rate.basis == Basis::assumed && hardware.domain.value == 1) {
    hardware.port_rate = {hardware.port_rate.value * fit.efficiency, Basis::fitted};
    hardware.efficiency = {1};
    return;
  }
  if (fit.efficiency > 1) {
    fitted.warnings.push_back(
        place +
        ": the run is faster than these links allow a ring to be; if its ranks shared hosts, give "
        "--platform, or --domain and --scale-up-rate");
  }
  adopt(fit.efficiency, hardware.scale_up_efficiency, hardware.efficiency);
}

}  // namespace

FittedLog fit_to_log(const std::vector<TestsRun>& runs, const std::string& file,
                     const std::string& asked, Hardware& hardware) {
  const TestsRun& run = choose_run(runs, file, asked.empty() ? "all_reduce" : asked);
  const std::string place = run.line > 0 ? fmt::format("{}:{}", file, run.line) : file;
  std::vector<Sample> samples;
  for (const TestsRow& row : run.rows) {
    if (row.size > Bytes{} && row.out_of_place.time_us > 0) {
      samples.push_back({row.size, Seconds{row.out_of_place.time_us / 1e6}});
    }
  }
  if (samples.empty()) {
    throw InputError(place + ": no row has both a size and a time; measure with -b 8 -e 1G -f 2");
  }
  const auto collective = contains(run.collectives, asked)
                              ? traffic::parse_collective(asked)
                              : at_place(place, [&] { return collective_of(run); });
  FittedLog fitted{{collective, *run.ranks, std::ranges::max(samples, {}, &Sample::size).size},
                   samples.size()};
  Interconnect links = hardware.interconnect();
  links.domain = domain_of(run, hardware);
  fitted.fit = at_place(place, [&] { return calibrate(fitted.run, links, samples); });
  adopt_fit(fitted, links.domain > 1, place, hardware);
  return fitted;
}

CollectivePlan plan_collective(const Hardware& hardware, const Interconnect& links,
                               const std::vector<Question>& questions,
                               std::optional<Seconds> work) {
  constexpr double published_sharp_efficiency = 0.95;
  CollectivePlan plan{links};
  for (const Question& question : questions) {
    Interconnect used = links;
    if (question.method == Method::sharp && !hardware.link.empty() &&
        hardware.efficiency.basis == Basis::assumed) {
      plan.sharp_efficiency = used.fabric.efficiency = published_sharp_efficiency;
    }
    Answer answer{question, cost_of(question, used),
                  work ? std::optional(*work / question.ranks) : std::nullopt};
    if (!plan.answers.empty() && plan.answers.back().question.method == question.method) {
      answer.speedup = plan.answers.back().step() / answer.step();
    }
    plan.answers.push_back(answer);
  }
  return plan;
}

}  // namespace railyard::predict
