#include "controller/analysis/predict/twin_check.hpp"

#include <algorithm>
#include <cmath>

#include "controller/analysis/predict/scenario_plan.hpp"

namespace railyard::predict {
namespace {

/// Larger pods would keep the user waiting for more than a few seconds. An all-to-all's flows grow
/// with the square of the GPUs.
constexpr int most_gpus_in_all_to_all = 1024;
constexpr int most_gpus_in_ring = 16384;
/// A twin has few flows, so its figures depend on where ECMP puts them.
constexpr int twin_seeds = 8;

std::vector<Workload> workloads_to_compare(const ClosSpec& pod) {
  const traffic::Call all_reduce{.size = 1_GiB};
  traffic::Call all_to_all{traffic::Collective::all_to_all, 1_GiB};
  std::vector<Workload> workloads{
      {.name = "ring", .call = all_reduce},
      {.name = "scattered ring", .call = all_reduce, .placement = Placement::scattered},
      {.name = "all-to-all", .call = all_to_all}};
  if (pod.scale_up) {
    all_to_all.pxn = false;
    workloads.push_back({.name = "all-to-all without PXN", .call = all_to_all});
  }
  return workloads;
}

/// Returns the healthy case, which has no name, and then the faults that the fabric's tiers allow.
/// Each strikes the first part of its kind.
std::vector<Case> cases_to_compare(const Fabric& fabric) {
  std::vector<Case> cases{
      {},
      {"a host port at half rate",
       {{.kind = FaultKind::rate, .links = {fabric.host_ports.front().port}, .factor = 0.5}}}};
  for (const Role role : {Role::spine, Role::core}) {
    const auto node = std::ranges::find(fabric.nodes, role, &Node::role);
    if (node == fabric.nodes.end()) {
      continue;
    }
    const Port& port = std::ranges::find(fabric.cables, node->name, [](const Cable& cable) {
                         return cable.b.node;
                       })->b;
    const std::string name = "a " + to_string(role);
    cases.push_back({name + " down", {{.kind = FaultKind::switch_down, .node = node->name}}});
    cases.push_back({"a cable to " + name + " down", {{.kind = FaultKind::down, .links = {port}}}});
    cases.push_back({"a cable to " + name + " at half rate",
                     {{.kind = FaultKind::rate, .links = {port}, .factor = 0.5}}});
  }
  return cases;
}

/// Returns the figure for each seed, or none if there is no prediction.
std::vector<double> figures_of(const WorkloadPlan& plan, bool healthy) {
  if (plan.prediction.fails) {
    return {INFINITY};
  }
  if (!healthy) {
    return plan.slowdowns;
  }
  const traffic::Call& call = plan.workload->call;
  std::vector<double> rates = plan.times;
  for (double& rate : rates) {
    rate = static_cast<double>(call.size.count) / rate / 1e9 *
           bus_factor(call.collective, plan.prediction.ranks);
  }
  return rates;
}

Scenario scenario_on(const Fabric& fabric, const std::vector<Workload>& workloads) {
  Scenario scenario{.workloads = workloads, .cases = cases_to_compare(fabric)};
  for (Case& trial : scenario.cases) {
    for (const Workload& workload : workloads) {
      trial.workloads.push_back(workload.name);
    }
  }
  return scenario;
}

}  // namespace

std::optional<bool> TwinQuestion::agrees() const {
  if (!pod || !twin) {
    return std::nullopt;
  }
  return *pod == *twin || std::abs(*twin / *pod - 1) <= twin_tolerance;
}

std::vector<TwinQuestion> compare_twin(const ClosSpec& pod, const ClosSpec& twin) {
  std::vector<Workload> workloads = workloads_to_compare(pod);
  const Fabric small = generate_clos(twin);
  const Scenario on_twin = scenario_on(small, workloads);
  const auto twin_plans = plan_scenario(small, on_twin, twin_seeds);

  // The all-to-alls come last, so the workloads that remain keep their places.
  std::erase_if(workloads, [&](const Workload& workload) {
    const bool is_ring = workload.call.collective == traffic::Collective::all_reduce;
    return pod.hosts * pod.rails > (is_ring ? most_gpus_in_ring : most_gpus_in_all_to_all);
  });
  const Fabric large = workloads.empty() ? small : generate_clos(pod);
  const Scenario on_pod = scenario_on(large, workloads);
  const auto pod_plans = plan_scenario(large, on_pod, 1);

  std::vector<TwinQuestion> questions;
  for (std::size_t index = 0; index < on_twin.workloads.size(); ++index) {
    for (std::size_t trial = 0; trial < twin_plans.size(); ++trial) {
      TwinQuestion& question = questions.emplace_back(
          TwinQuestion{on_twin.workloads[index].name, on_twin.cases[trial].name});
      if (index < workloads.size()) {
        for (const double figure : figures_of(pod_plans.at(trial).workloads[index], trial == 0)) {
          question.pod = figure;
        }
      }
      const auto figures = figures_of(twin_plans[trial].workloads[index], trial == 0);
      if (!figures.empty()) {
        question.twin = std::ranges::max(figures, {}, [&](double figure) {
          return std::abs(figure - question.pod.value_or(figures.front()));
        });
      }
    }
  }
  return questions;
}

}  // namespace railyard::predict
