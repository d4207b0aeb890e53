#include "controller/experiment/sweep/shard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/numbers.hpp"
#include "controller/model/scenario/demand.hpp"

namespace railyard {
namespace {

/// Work is estimated as the MiB of payload that a lab carries in the same time. The estimates
/// decide only who runs what, and are whole numbers so that all machines decide alike.
using Cost = std::uint64_t;
constexpr Cost cost_of_starting_a_node = 8;
constexpr Cost cost_of_starting_a_rank = 1;
constexpr Cost cost_of_probing_a_port = 2;

Cost workload_cost(const Fabric& fabric, const Workload& workload) {
  const std::vector<Rank> ranks = place_ranks(fabric, workload);
  const Demand demand = demand_of(workload, ranks, plane_count(fabric), Bytes{});
  return ranks.size() * cost_of_starting_a_rank +
         demand.fabric_payload.count * workload.iterations / (1_MiB).count;
}

std::vector<Cost> case_costs(const SweepPoint& point) {
  const Fabric& fabric = point.lab->fabric;
  std::map<std::string, Cost> workloads;
  for (const Workload& workload : point.scenario.workloads) {
    workloads[workload.name] = workload_cost(fabric, workload);
  }
  std::vector<Cost> costs;
  for (const Case& trial : point.scenario.cases) {
    costs.push_back(point.scenario.diagnose ? fabric.host_ports.size() * cost_of_probing_a_port
                                            : 0);
    for (const std::string& name : trial.workloads) {
      costs.back() += workloads.at(name);
    }
  }
  return costs;
}

/// Labs in the order of their first points, and each lab's points in the grid's order.
std::vector<std::size_t> points_by_lab(const Sweep& sweep) {
  std::map<const LabSource*, std::size_t> first_points;
  std::multimap<std::size_t, std::size_t> ordered;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    ordered.emplace(first_points.emplace(sweep.points[i].lab.get(), i).first->second, i);
  }
  std::vector<std::size_t> points;
  for (const auto& [first, point] : ordered) {
    points.push_back(point);
  }
  return points;
}

/// One case. A baseline is a task only in a point that has no other case.
struct Task {
  std::size_t point = 0;
  std::size_t trial = 0;
  Cost alone = 0;  ///< With its lab's start and its point's baseline.
  Cost total = 0;  ///< Of all tasks up to and with this one, on one machine.
};

using Tasks = std::vector<Task>;

/// Without `priced`, the costs mean nothing, and no schedule is built to find them.
Tasks tasks_of(const Sweep& sweep, bool priced) {
  Tasks tasks;
  Cost total = 0;
  for (const std::size_t index : points_by_lab(sweep)) {
    const SweepPoint& point = sweep.points[index];
    const auto costs = priced ? case_costs(point) : std::vector<Cost>(point.scenario.cases.size());
    const Cost lab = point.lab->fabric.nodes.size() * cost_of_starting_a_node;
    const std::size_t first = costs.size() > 1 ? 1 : 0;
    const Cost baseline = first > 0 ? costs[0] : 0;
    const bool new_lab = tasks.empty() || sweep.points[tasks.back().point].lab != point.lab;
    total += baseline + (new_lab ? lab : 0);
    for (std::size_t trial = first; trial < costs.size(); ++trial) {
      total += costs[trial];
      tasks.push_back({index, trial, lab + baseline + costs[trial], total});
    }
  }
  return tasks;
}

using TaskIterator = Tasks::const_iterator;

/// The end of the longest run of tasks that one shard can do within the budget.
TaskIterator reach(TaskIterator first, TaskIterator last, Cost budget) {
  return std::partition_point(first, last, [&](const Task& task) {
    return first->alone + task.total - first->total <= budget;
  });
}

/// The least budget with which so many shards, each taking the next run of tasks, do them all.
Cost least_budget(TaskIterator first, TaskIterator last, int shards) {
  Cost too_little = 0;
  Cost enough = first->alone + std::prev(last)->total - first->total;
  while (enough - too_little > 1) {
    const Cost budget = too_little + (enough - too_little) / 2;
    auto next = first;
    for (int i = 0; i < shards && next != last; ++i) {
      next = reach(next, last, budget);
    }
    (next == last ? enough : too_little) = budget;
  }
  return enough;
}

}  // namespace

Shard parse_shard(const std::string& text) {
  const auto number = [](std::string_view digits) { return to_number<int>(digits).value_or(-1); };
  const auto slash = text.find('/');
  const Shard shard{number(trim(text.substr(0, slash))),
                    slash == std::string::npos ? -1 : number(trim(text.substr(slash + 1)))};
  const Place place{"--shard " + in_quotes(text)};
  if (shard.index < 0 || shard.count < 1) {
    fail_at(place, "write I/N, such as 3/8 for the third of eight shards");
  }
  if (shard.count > max_shards) {
    fail_at(place, fmt::format("a sweep has at most {} shards; use fewer", max_shards));
  }
  if (shard.index == 0 || shard.index > shard.count) {
    fail_at(place, fmt::format("shards count from 1; write 1/{0} to {0}/{0}", shard.count));
  }
  return shard;
}

std::string shard_folder(Shard shard) {
  return fmt::format("shard-{}-of-{}", shard.index, shard.count);
}

std::vector<Portion> portions_of(const Sweep& sweep, Shard shard) {
  const Tasks tasks = tasks_of(sweep, shard.count > 1);
  auto first = tasks.begin();
  auto end = first;
  // Each shard's budget is set anew for what is left, or the last ones would get nothing.
  for (int index = 1; index <= shard.index; ++index) {
    first = end;
    if (first != tasks.end()) {
      end = reach(first, tasks.end(), least_budget(first, tasks.end(), shard.count - index + 1));
    }
  }
  std::vector<Portion> portions;
  for (auto task = first; task != end; ++task) {
    if (portions.empty() || portions.back().point != task->point) {
      portions.push_back({task->point, {0}});
    }
    if (task->trial > 0) {
      portions.back().cases.push_back(task->trial);
    }
  }
  return portions;
}

Scenario scenario_of(const Sweep& sweep, const Portion& portion) {
  Scenario scenario = sweep.points.at(portion.point).scenario;
  std::vector<Case> chosen;
  chosen.reserve(portion.cases.size());
  for (const std::size_t index : portion.cases) {
    chosen.push_back(std::move(scenario.cases.at(index)));
  }
  scenario.cases = std::move(chosen);
  return scenario;
}

}  // namespace railyard
