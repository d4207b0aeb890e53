#include "controller/experiment/lab_testbed.hpp"

#include <fmt/core.h>

#include "controller/experiment/accounting.hpp"
#include "controller/experiment/rank_report.hpp"
#include "controller/experiment/trafficgen_arguments.hpp"
#include "controller/system/netlink.hpp"

namespace railyard {
namespace {

/// Above this, the CPU shapes the result as well as the fabric.
constexpr double cpu_limit = 0.5;

/// A rank's planned port rates, less packet headers.
BitRate wire_limit(const LabInfo& lab, const Rank& rank, const WorkloadResult& workload) {
  BitRate limit;
  for (const std::size_t index : rank.ports) {
    const RdmaPort& port = lab.ports.at(index);
    limit = limit + find_cable(lab.fabric.cables, port.port)->rate *
                        payload_share(workload, port.mtu, is_ipv6(port.address));
  }
  return limit;
}

}  // namespace

LabTestbed::LabTestbed(AgentLink& agent, LabInfo lab, const Scenario& scenario,
                       const std::vector<Fault>& standing)
    : agent_(agent), lab_(std::move(lab)), scenario_(scenario) {
  for (const Case& trial : scenario.cases) {
    std::vector<Fault> faults = standing;
    faults.insert(faults.end(), trial.faults.begin(), trial.faults.end());
    wirings_.push_back(wiring_under(lab_.fabric, faults));
  }
}

Result LabTestbed::blank_result() const {
  return {.fabric = lab_.fabric.name,
          .environment = {.on = lab_.in_sandbox ? "sandbox" : "host",
                          .launcher = to_string(lab_.launcher),
                          .kernel = lab_.kernel,
                          .dilation = lab_.fabric.dilation},
          .warnings = lab_.warnings};
}

void LabTestbed::read_stage(const std::vector<const Workload*>& workloads,
                            const StageObservation& stage, CaseResult& outcome) const {
  std::uint64_t drops = 0;
  for (const LinkCounters& link : stage.links) {
    drops += link.drops;
  }
  std::vector<PortFlow> flows;
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    const auto ranks = place_ranks(lab_.fabric, *workloads[i]);
    WorkloadResult& result = outcome.workloads.emplace_back(
        read_job(*workloads[i], stage.jobs.at(i), lab_.fabric.dilation));
    result.drops = drops;
    for (const Rank& rank : ranks) {
      result.rank_names.push_back(rank_name(lab_.fabric, rank));
    }
    if (!result.figures) {
      continue;
    }
    result.figures->efficiency =
        result.figures->bus_bandwidth / wire_limit(lab_, ranks.front(), result);
    const auto own = port_flows(lab_.fabric, ranks, result.flows);
    flows.insert(flows.end(), own.begin(), own.end());
    if (result.cpu_busy > cpu_limit) {
      outcome.doubts.push_back(fmt::format(
          "{}: the CPU was {:.0f}% busy, so it may have set the pace; use a larger size, or set "
          "a `dilation` above {:g}",
          result.name, *result.cpu_busy * 100, lab_.fabric.dilation));
    }
  }
  const auto gaps = unaccounted_traffic(lab_.fabric, flows, stage.links);
  outcome.doubts.insert(outcome.doubts.end(), gaps.begin(), gaps.end());
  accumulate(outcome.links, stage.links);
}

CaseResult LabTestbed::measure(const Case& trial) {
  CaseRequest request{.faults = trial.faults, .seed = scenario_.seed};
  std::vector<std::vector<const Workload*>> stages;
  for (const auto& name : trial.workloads) {
    const Workload& workload = workload_named(scenario_, name);
    request.stages.push_back(
        {name,
         {lab_job(lab_, workload, timeouts_for(lab_.fabric, wirings_, workload), scenario_.seed)}});
    stages.push_back({&workload});
  }
  const auto seen = ask<CaseObservation>(agent_, request, [&](const std::string& line) {
    show_progress(fmt::format("{}: {}", trial.name, line));
  });

  CaseResult outcome{.name = trial.name, .health = seen.health};
  if (!seen.not_healed.empty()) {
    lasting_doubts_.push_back(
        fmt::format("the lab did not return to its former state after \"{}\":\n{}", trial.name,
                    seen.not_healed));
  }
  outcome.doubts = lasting_doubts_;
  for (std::size_t i = 0; i < trial.faults.size(); ++i) {
    const Fault& fault = trial.faults[i];
    outcome.faults.push_back({fault, seen.applied.at(i)});
    if (!seen.applied[i]) {
      outcome.doubts.push_back(fmt::format(
          "not applied: {}; {}", describe(fault),
          is_transient(fault) ? "the workload may have ended before it began"
                              : "the kernel cannot hold such a setting, so try a milder one"));
    }
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    read_stage(stages[i], seen.stages.at(i), outcome);
  }
  return outcome;
}

}  // namespace railyard
