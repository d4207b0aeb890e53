#include "controller/lab/lab.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "controller/lab/ping.hpp"
#include "controller/lab/shadow_ports.hpp"
#include "controller/lab/stage_runner.hpp"
#include "controller/system/namespaces.hpp"

namespace railyard {
namespace {

constexpr Seconds drain_timeout{120};

std::vector<Port> all_ports(const Wiring& wiring) {
  std::vector<Port> ports;
  for (const Cable& cable : wiring.cables) {
    ports.insert(ports.end(), {cable.a, cable.b});
  }
  return ports;
}

Bytes available_memory() {
  const std::string table = read_file("/proc/meminfo");
  return {std::stoull(table.substr(table.find(' ', table.find("MemAvailable:")))) * (1_KiB).count};
}

}  // namespace

Lab::Footprint::~Footprint() {
  try {
    remove_shadow_ports(lab);
  } catch (const std::exception& error) {
    show_warning(error.what());
  }
}

Lab::Lab(StartRequest request, const Progress& progress)
    : request_(std::move(request)),
      info_{request_.name, request_.source.fabric, request_.launcher,
            request_.rdma, request_.in_sandbox,    read_sysctl("kernel/osrelease")},
      footprint_{request_.name},
      deployment_((request_.launcher == LauncherKind::netns
                       ? launch_embedded
                       : launch_containerlab)(request_, progress)) {
  for (const auto& [name, pid] : deployment_->pids) {
    nodes_.try_emplace(name, pid);
  }
  info_.warnings = deployment_->warnings;
  progress("waiting for sessions and routes");
  try {
    host_ports_ = routing_.emplace(info_.fabric, nodes_).converge(info_.warnings);
  } catch (const FabricError& error) {
    info_.warnings.insert(info_.warnings.begin(), error.what());  // One of them may be the cause.
    throw FabricError(join(info_.warnings, "\nAlso: "));
  }
  if (request_.rdma) {
    progress(fmt::format("attaching {} Soft-RoCE devices and shaping ports", host_ports_.size()));
    info_.ports = attach_shadow_ports(info_.name, host_ports_, nodes_);
  } else {
    for (const HostPort& host : host_ports_) {
      info_.ports.push_back({host.port, host.address});
    }
  }
  if (!panel_.emplace(info_.fabric, nodes_, request_.rdma).confirm(all_ports(panel_->wiring()))) {
    throw UntrustedError(
        "the kernel does not show every cable as it was planned, with its carrier, rate and "
        "latency: "
        "check that no port is shut down, and that the dilation is not extreme");
  }
  info_.free_memory = available_memory();
}

Health Lab::probe_health() {
  constexpr int longest_round_trip_hops = 8;
  Seconds slowest_hop{};
  for (const auto& [port, egress] : panel_->wiring().egress) {
    slowest_hop = std::max(
        slowest_hop, (egress.delay + egress.jitter + 1_KiB / egress.rate) * info_.fabric.dilation);
  }
  Health health = routing_->health();
  ping_hosts(host_ports_, nodes_, Seconds{1} + longest_round_trip_hops * slowest_hop, health);
  return health;
}

LabStatus Lab::status() {
  return {.info = info_, .faults = faults_, .health = probe_health(), .links = panel_->counters()};
}

void Lab::set_faults(std::vector<Fault> faults) {
  faults_ = std::move(faults);
  if (panel_->rewire(wiring_under(info_.fabric, faults_), 1)) {
    routing_->settle(panel_->wiring());
  }
  if (!panel_->confirm(all_ports(panel_->wiring()))) {
    throw UntrustedError(
        "the kernel does not show the cables as they were set: if a port was changed by hand, "
        "change it back; otherwise try `railyard heal` and a milder fault");
  }
}

bool Lab::inject(const CaseRequest& request, Moment moment,
                 std::vector<std::optional<bool>>& confirmed) {
  std::vector<Fault> faults = faults_;
  std::copy_if(request.faults.begin(), request.faults.end(), std::back_inserter(faults),
               [&](const Fault& fault) { return in_force(fault, moment); });
  const bool carriers_changed = panel_->rewire(wiring_under(info_.fabric, faults), request.seed);
  routes_disturbed_ = routes_disturbed_ || carriers_changed;
  for (std::size_t i = 0; i < request.faults.size(); ++i) {
    if (!confirmed[i] && in_force(request.faults[i], moment)) {
      confirmed[i] =
          panel_->confirm(ports_touched(info_.fabric, panel_->wiring(), request.faults[i]));
    }
  }
  return carriers_changed;
}

CaseObservation Lab::observe(const CaseRequest& request, const Progress& progress, int cancel) {
  CaseObservation seen;
  std::vector<std::optional<bool>> confirmed(request.faults.size());
  bool unsettled = false;
  const auto follow = [&](Moment moment) {
    unsettled = inject(request, moment, confirmed) || unsettled;
    return next_change(request.faults, moment.elapsed);
  };
  follow({});
  for (const Stage& stage : request.stages) {
    if (std::exchange(unsettled, false)) {
      progress("waiting for routing to follow the cables");
      routing_->settle(panel_->wiring());
    }
    const Health health = probe_health();
    seen.health = seen.stages.empty() ? health : seen.health;
    progress("running " + stage.title);
    const auto before = panel_->counters();
    StageObservation& observed = seen.stages.emplace_back();
    for (auto& ranks : run_stage(stage, request_.paths.trafficgen, follow, cancel)) {
      observed.jobs.push_back({std::move(ranks)});
    }
    panel_->drain(drain_timeout);
    observed.links = panel_->counters();
    accumulate(observed.links, before, -1);
    follow({});
  }
  for (const auto& outcome : confirmed) {
    seen.applied.push_back(outcome.value_or(false));
  }
  return seen;
}

CaseObservation Lab::run_case(const CaseRequest& request, const Progress& progress, int cancel) {
  const NetworkState before = routing_->state();
  const auto heal = [&] {
    return panel_->rewire(wiring_under(info_.fabric, faults_), request.seed);
  };
  CaseObservation seen;
  try {
    seen = observe(request, progress, cancel);
  } catch (const Error&) {
    heal();
    throw;
  }
  heal();
  if (std::exchange(routes_disturbed_, false)) {
    progress("healing");
    seen.not_healed = last_lines(join(routing_->await(before, panel_->wiring()), "\n"), 6);
  }
  if (!panel_->confirm(all_ports(panel_->wiring()))) {
    seen.not_healed += "\na cable's carrier, rate or latency is not as planned";
  }
  return seen;
}

Command Lab::command_for(const ExecRequest& request) const {
  const auto& nodes = request_.source.topology.nodes;
  const auto node = std::find_if(nodes.begin(), nodes.end(),
                                 [&](const ClabNode& entry) { return entry.name == request.node; });
  if (node == nodes.end() || !deployment_->pids.contains(request.node)) {
    std::vector<std::string> names;
    for (const auto& [name, pid] : deployment_->pids) {
      names.push_back(name);
    }
    throw InputError(fmt::format("lab \"{}\" has no node \"{}\": {}", info_.name, request.node,
                                 suggest(request.node, names)));
  }
  const pid_t pid = deployment_->pids.at(request.node);
  return request.network_only ? Command{.argv = request.argv, .network_of = pid}
                              : node_command(pid, *node, request.argv);
}

}  // namespace railyard
