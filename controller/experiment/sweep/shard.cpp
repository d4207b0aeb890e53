#include "controller/experiment/sweep/shard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/lists.hpp"
#include "common/numbers.hpp"
#include "controller/model/scenario/demand.hpp"

namespace railyard {
namespace {

/// The cases of a sweep are put in one list, ordered so that those which share a lab are
/// neighbours. Each shard takes the next stretch of that list, and a binary search finds the cuts
/// that keep the slowest shard as short as possible. The unit of cost is the time in which a lab
/// carries 1 MiB. Costs are estimates that decide only which shard runs what. They are whole
/// numbers, so that all machines compute the same cuts.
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

/// Returns the indexes of the points, grouped by lab. The labs are in the order of their first
/// points, and each lab's points are in the grid's order.
std::vector<std::size_t> points_by_lab(const Sweep& sweep) {
  std::map<const LabSource*, std::size_t> first_points;
  std::multimap<std::size_t, std::size_t> ordered;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    ordered.emplace(first_points.emplace(sweep.points[i].lab.get(), i).first->second, i);
  }
  return transformed(ordered, [](const auto& entry) { return entry.second; });
}

/// One case to run. A point's baseline is a task only if the point has no other case; otherwise it
/// is run by every shard that has a task of that point.
struct Task {
  std::size_t point = 0;
  std::size_t trial = 0;
  Cost alone = 0;  ///< The task's cost, with starting its lab and running its baseline.
  Cost total = 0;  ///< The cost on one machine of this task and all before it.
};

using Tasks = std::vector<Task>;

/// Lists the tasks in order. Unless `priced` is set, the slow estimate of each case is skipped, and
/// the costs mean nothing.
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

/// Returns the end of the longest stretch of tasks from `first` that fits one shard's budget.
TaskIterator reach(TaskIterator first, TaskIterator last, Cost budget) {
  return std::partition_point(first, last, [&](const Task& task) {
    return first->alone + task.total - first->total <= budget;
  });
}

/// Returns the least budget with which `shards` shards, each taking the next stretch, do all tasks.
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
    fail_at(place, "a sweep has at most {} shards; use fewer", max_shards);
  }
  if (shard.index == 0 || shard.index > shard.count) {
    fail_at(place, "shards count from 1; write 1/{0} to {0}/{0}", shard.count);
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
  // The budget is computed again for the tasks that remain, or the last shards might get nothing.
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
  scenario.cases = transformed(
      portion.cases, [&](std::size_t index) { return std::move(scenario.cases.at(index)); });
  return scenario;
}

}  // namespace railyard
