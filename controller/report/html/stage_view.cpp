#include "controller/report/html/stage_view.hpp"

#include <algorithm>

#include "controller/model/faults/fault_type.hpp"

namespace railyard::html {
namespace {

/// Marks a switch itself, or all the cables of a host.
void mark_node(Mark& mark, const Fabric& fabric, const std::string& name) {
  if (!is_host(fabric, name) && find_node(fabric, name) != nullptr) {
    mark.switches.insert(name);
  }
  for (const HostPort& host : fabric.host_ports) {
    if (host.port.node == name) {
      mark.ports.insert(host.port);
    }
  }
}

void mark_rank(Mark& mark, const Fabric& fabric, const WorkloadResult& workload, int rank) {
  for (const HostPort& host : fabric.host_ports) {
    if (rank_at(workload, host) == rank) {
      mark.ports.insert(host.port);
    }
  }
}

Mark fault_mark(const Fabric& fabric, const WorkloadResult& workload, const Fault& fault) {
  Mark mark{.is_fault = true, .ports = {fault.links.begin(), fault.links.end()}};
  const FaultTarget target = type_of(fault).effect.target;
  mark_node(mark, fabric, fault.node);
  for (const Node& node : fabric.nodes) {
    if ((target == FaultTarget::plane && node.plane == fault.plane) ||
        (target == FaultTarget::node && fault.node.empty() && node.role != Role::host)) {
      mark.switches.insert(node.name);
    }
  }
  if (target == FaultTarget::plane && mark.switches.empty()) {
    const auto ports = ports_touched(fabric, wiring_under(fabric, {}), fault);
    mark.ports.insert(ports.begin(), ports.end());
  } else if (target == FaultTarget::host_ports) {
    mark.ports = {fault.from, fault.to};
  } else if (target == FaultTarget::rank) {
    mark_rank(mark, fabric, workload, fault.rank);
  }
  return mark;
}

/// Marks the switches that the finding names, and the most exact of the other things that it names:
/// its cables, or else its ranks, or else its hosts.
Mark finding_mark(const Fabric& fabric, const WorkloadResult& workload, const Finding& finding) {
  Mark mark;
  for (const auto& [a, b] : finding.links) {
    mark.ports.insert({a, b});
  }
  for (const int rank : finding.links.empty() ? finding.ranks : std::vector<int>{}) {
    mark_rank(mark, fabric, workload, rank);
  }
  const bool has_cables = !mark.ports.empty();
  for (const std::string& name : finding.nodes) {
    if (!has_cables || !is_host(fabric, name)) {
      mark_node(mark, fabric, name);
    }
  }
  return mark;
}

void add_marks(StageView& stage, const Fabric& fabric, const CaseResult& outcome) {
  const WorkloadResult& workload = *stage.workloads.front();
  for (std::size_t i = 0; i < outcome.faults.size(); ++i) {
    if (outcome.faults[i].applied) {
      stage.marks.emplace_back(fault_mark(fabric, workload, outcome.faults[i].fault)).index = i;
    }
  }
  for (std::size_t i = 0; i < outcome.findings.size(); ++i) {
    stage.marks.emplace_back(finding_mark(fabric, workload, outcome.findings[i])).index = i;
  }
}

void add_loads(StageView& stage, const Wiring& wiring) {
  Seconds length{};
  stage.timed = true;
  for (const WorkloadResult* workload : stage.workloads) {
    stage.timed = stage.timed && workload->figures;
    if (const auto& figures = workload->figures) {
      length =
          std::max(length, figures->time * static_cast<double>(figures->iteration_times.size()));
    }
  }
  stage.cables = wiring.cables;
  stage.down = wiring.down;
  const auto& links = stage.workloads.front()->links;
  Bytes most{1};
  for (const LinkCounters& link : links) {
    most = std::max(most, link.bytes);
  }
  std::set<std::pair<Port, Port>> known;
  for (const Cable& cable : stage.cables) {
    known.insert(std::minmax(cable.a, cable.b));
  }
  for (const LinkCounters& link : links) {
    const BitRate rate = wiring.egress.at(link.from).rate;
    stage.loads[{link.from, link.to}] = {
        &link, rate,
        stage.timed ? link.bytes / rate / length
                    : static_cast<double>(link.bytes.count) / static_cast<double>(most.count)};
    // A transient swap makes cables that the lasting wiring lacks.
    if (link.bytes > Bytes{} && known.insert(std::minmax(link.from, link.to)).second) {
      stage.cables.push_back({link.from, link.to, rate});
    }
  }
}

}  // namespace

std::optional<int> rank_at(const WorkloadResult& workload, const HostPort& host) {
  const auto& names = workload.rank_names;
  for (const auto& name : {fmt::format("{}/r{}", host.port.node, host.rail), host.port.node}) {
    if (const auto found = std::ranges::find(names, name); found != names.end()) {
      return static_cast<int>(found - names.begin());
    }
  }
  return std::nullopt;
}

std::vector<StageView> stage_views(const Result& result, const CaseResult& outcome) {
  std::vector<StageView> stages;
  for (const WorkloadResult& workload : outcome.workloads) {
    StageView& stage = outcome.together && !stages.empty() ? stages.back() : stages.emplace_back();
    stage.workloads.push_back(&workload);
    stage.title += (stage.title.empty() ? "" : " and ") + workload.asked.name;
  }
  std::ranges::stable_partition(stages, [&](const StageView& stage) {
    return stage.workloads.front() == &worst_workload(outcome);
  });
  if (!result.plan) {
    return stages;
  }
  std::vector<Fault> lasting;
  for (const auto& [fault, applied] : outcome.faults) {
    if (applied && !is_transient(fault)) {
      lasting.push_back(fault);
    }
  }
  const Wiring wiring = wiring_under(*result.plan, lasting);
  for (StageView& stage : stages) {
    add_loads(stage, wiring);
    add_marks(stage, *result.plan, outcome);
  }
  return stages;
}

}  // namespace railyard::html
