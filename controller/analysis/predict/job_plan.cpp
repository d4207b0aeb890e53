#include "controller/analysis/predict/job_plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "controller/analysis/predict/program_run.hpp"

namespace railyard::predict {
namespace {

using traffic::Communicate;

/// Returns the fewest ranks that any group has in one domain, among the groups of a pipeline stage
/// that have the same shape as `first`. Those ranks share their part of the work among the fewest
/// NICs, so all others wait for them.
int fewest_in_domain(const std::vector<int>& first, int stage_width, int domain) {
  const int count = static_cast<int>(first.size());
  const int stride = std::abs(first[1] - first[0]);
  int fewest = count;
  for (int place = 0; place < stage_width; ++place) {
    if (place / stride % count != 0) {
      continue;
    }
    std::map<int, int> by_domain;
    for (const int member : first) {
      ++by_domain[(member + place) / domain];
    }
    for (const auto& entry : by_domain) {
      fewest = std::min(fewest, entry.second);
    }
  }
  return fewest;
}

/// Returns how many equal shares the most popular rank receives when a call is skewed. Every other
/// rank waits for that one.
double popularity(const Communicate& call, int ranks) {
  double total = 0;
  for (int place = 1; place <= ranks; ++place) {
    total += std::pow(place, -call.skew);
  }
  return ranks / total;
}

class JobPricing {
 public:
  JobPricing(const JobSpec& job, const Interconnect& links)
      : layout_(lay_out_stages(job)), links_(links), stage_width_(job.tp * job.dp) {
    for (const auto& members : layout_.program.groups) {
      widths_.push_back(fewest_in_domain(members, stage_width_, links.domain));
    }
  }

  void fill(JobPlan& plan) {
    const traffic::Program& program = layout_.program;
    for (int rank = 0; rank < std::ssize(program.ranks); rank += stage_width_) {
      add_stage(rank, plan);
    }
    const std::vector<Leg> free;
    const std::size_t links = 2 * program.ranks.size() / stage_width_;
    const Seconds ideal =
        run_programs({{&program, 1, [&](const Communicate&) -> auto& { return free; }}}, links)[0];
    plan.step = run_programs(
        {{&program, 1, [&](const Communicate& call) -> auto& { return priced(call).legs; }}},
        links)[0];
    plan.bubble = std::max(Seconds{}, ideal - plan.compute);
    plan.exposed = std::max(Seconds{}, plan.step - ideal);
  }

 private:
  struct Priced {
    Cost cost;
    std::vector<Leg> legs;
  };

  /// Prices a call once, and remembers it. Each pipeline stage counts as two links: one for its
  /// GPUs' scale-up ports, and one for their NICs.
  const Priced& priced(const Communicate& call) {
    const auto [entry, is_new] = prices_.try_emplace({call.group, call.size});
    if (is_new) {
      const std::vector<int>& members = layout_.program.groups[call.group];
      const int ranks = static_cast<int>(members.size());
      Interconnect links = links_;
      links.domain = widths_[call.group];
      const double size = static_cast<double>(call.size.count) * popularity(call, ranks);
      const Cost cost =
          cost_of({call.collective, ranks, {static_cast<std::uint64_t>(size)}}, links);
      const LinkId link = 2 * (members.front() / stage_width_);
      entry->second = {cost,
                       {{cost.time(),
                         cost.transfer.count(),
                         {{link, cost.scale_up.time}, {link + 1, cost.fabric.time}}}}};
      std::erase_if(entry->second.legs.front().busy,
                    [](const auto& use) { return use.second == Seconds{}; });
    }
    return entry->second;
  }

  void add_stage(int rank, JobPlan& plan) {
    Seconds compute{};
    std::map<std::string, JobTraffic> kinds;
    for (const traffic::Operation& operation : layout_.program.ranks[rank]) {
      if (const auto* work = std::get_if<traffic::Compute>(&operation)) {
        compute += work->time;
      }
      const auto* call = std::get_if<Communicate>(&operation);
      if (call == nullptr || layout_.program.groups[call->group].front() != rank) {
        continue;
      }
      const Cost& cost = priced(*call).cost;
      const std::string& name = layout_.purposes[call->group];
      const JobTraffic& sum = kinds[name];
      kinds[name] = {name,
                     call->collective,
                     static_cast<int>(layout_.program.groups[call->group].size()),
                     sum.inside_domain && cost.fabric.bytes == 0,
                     sum.calls + 1,
                     sum.scale_up_bytes + cost.scale_up.bytes,
                     sum.fabric_bytes + cost.fabric.bytes,
                     sum.time + cost.time()};
    }
    plan.compute = std::max(plan.compute, compute);
    for (const auto& [name, kind] : kinds) {
      const auto known = std::ranges::find(plan.traffic, name, &JobTraffic::name);
      if (known == plan.traffic.end()) {
        plan.traffic.push_back(kind);
      } else {
        const bool inside = known->inside_domain && kind.inside_domain;
        *known = kind.time > known->time ? kind : *known;
        known->inside_domain = inside;
      }
    }
  }

  StageLayout layout_;
  Interconnect links_;
  int stage_width_;
  std::vector<int> widths_;  ///< The result of fewest_in_domain() for each group.
  std::map<std::pair<int, Bytes>, Priced> prices_;
};

}  // namespace

JobPlan plan_job(JobSpec job, const Interconnect& links) {
  job.scale = 1;
  JobPlan plan{.gpus = ranks_of(job), .dp = job.dp};
  JobPricing(job, links).fill(plan);
  const double tokens = static_cast<double>(job.sequence) * job.micro_batch * job.micro_batches;
  plan.tokens_per_second = tokens * job.dp / plan.step.count();
  return plan;
}

std::vector<JobPlan> scaling_curve(JobSpec job, const Interconnect& links, int most_gpus) {
  while (job.dp % (2 * job.ep) == 0) {
    job.dp /= 2;
  }
  std::vector<JobPlan> curve;
  for (; curve.empty() || ranks_of(job) <= most_gpus; job.dp *= 2) {
    curve.push_back(plan_job(job, links));
  }
  return curve;
}

}  // namespace railyard::predict
