#include "controller/cli/plan_calibration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/input/nccl/log_file.hpp"
#include "controller/system/progress.hpp"

namespace railyard {
namespace {

/// A run of the collective that is asked about, or else one of all-reduce, or else the first.
const TestsRun& choose_run(const NcclLog& log, const Place& file, const Value* collective) {
  std::vector<const TestsRun*> usable;
  for (const TestsRun& run : log.runs) {
    if (run.ranks.value_or(0) >= 2 && !run.cpu_time && !run.rows.empty()) {
      usable.push_back(&run);
    }
  }
  if (usable.empty()) {
    fail_at(file,
            "there is no timed nccl-tests table of two ranks or more; give the whole output of a "
            "program such as all_reduce_perf, with its list of ranks");
  }
  const std::string wanted = collective != nullptr ? lower(collective->text) : "all_reduce";
  const auto found = std::ranges::find_if(
      usable, [&](const TestsRun* run) { return contains(run->collectives, wanted); });
  return found != usable.end() ? **found : *usable.front();
}

traffic::Collective collective_of(const TestsRun& run, const Place& place, const Value* asked) {
  if (asked != nullptr && contains(run.collectives, lower(asked->text))) {
    return traffic::parse_collective(lower(asked->text));
  }
  if (run.collectives.size() != 1) {
    fail_at(place, fmt::format("this run is of {}; name its collective with --collective",
                               collective_label(run)));
  }
  // They load one rank's port as an incast does.
  const bool rooted = contains({"gather", "scatter"}, run.collectives.front());
  try {
    return rooted ? traffic::Collective::incast
                  : traffic::parse_collective(run.collectives.front());
  } catch (const InputError& error) {
    fail_at(place, error.what());
  }
}

/// A run that used only some GPUs of each host had only those in a domain.
int domain_of(const TestsRun& run, const PlanHardware& hardware) {
  const std::int64_t domain = hardware.domain.value;
  if (run.hosts.empty()) {
    return static_cast<int>(domain);
  }
  const std::int64_t in_host = std::max<std::int64_t>(1, *run.ranks / std::ssize(run.hosts));
  const std::int64_t rails = hardware.rails.value;
  const std::int64_t hosts = rails > 1 ? std::max<std::int64_t>(1, domain / rails) : 1;
  return static_cast<int>(std::min(domain, in_host * hosts));
}

}  // namespace

FittedLog fit_to_log(const PlanArguments& arguments, PlanHardware& hardware) {
  arguments.forbid({"--efficiency", "--scale-up-efficiency"},
                   "is what --calibrate finds; leave one of them out");
  const std::string& file = arguments.find("--calibrate")->text;
  const NcclLog log = read_nccl_log(file == "-" ? "/dev/stdin" : file);
  for (const LogWarning& warning : log.warnings) {
    show_warning(describe(warning, file));
  }
  const TestsRun& run = choose_run(log, {file}, arguments.find("--collective"));
  const Place place{file, static_cast<int>(run.line)};
  std::vector<predict::Sample> samples;
  for (const TestsRow& row : run.rows) {
    if (row.size > Bytes{} && row.out_of_place.time_us > 0) {
      samples.push_back({row.size, Seconds{row.out_of_place.time_us / 1e6}});
    }
  }
  if (samples.empty()) {
    fail_at(place, "no row has both a size and a time; measure with -b 8 -e 1G -f 2");
  }
  FittedLog fitted{{collective_of(run, place, arguments.find("--collective")), *run.ranks,
                    std::ranges::max(samples, {}, &predict::Sample::size).size},
                   samples.size()};
  predict::Interconnect links = hardware.interconnect();
  links.domain = domain_of(run, hardware);
  try {
    fitted.fit = calibrate(fitted.run, links, samples);
  } catch (const InputError& error) {
    fail_at(place, error.what());
  }
  const predict::Calibration& fit = fitted.fit;
  // A run says nothing of a level that it never used.
  const auto adopt = [&](auto value, auto& scale_up, auto& fabric) {
    if (links.domain > 1) {
      scale_up = {value, "fitted"};
    }
    if (fit.on_fabric) {
      fabric = {value, "fitted"};
    }
  };
  if (fit.latency_fitted) {
    adopt(fit.latency, hardware.scale_up_latency, hardware.latency);
  } else {
    show_warning(fmt::format("{}: the sizes are too alike to show latency", to_string(place)));
  }
  if (hardware.port_rate.basis == "assumed" && hardware.domain.value == 1) {
    hardware.port_rate = {hardware.port_rate.value * fit.efficiency, "fitted"};
    hardware.efficiency = {1};
    return fitted;
  }
  if (fit.efficiency > 1) {
    show_warning(
        fmt::format("{}: the run is faster than these links allow a ring to be; if its ranks "
                    "shared hosts, give "
                    "--platform, or --domain and --scale-up-rate",
                    to_string(place)));
  }
  adopt(fit.efficiency, hardware.scale_up_efficiency, hardware.efficiency);
  return fitted;
}

}  // namespace railyard
