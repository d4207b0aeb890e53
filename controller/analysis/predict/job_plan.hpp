// A job's step at full size: its operations as a lab runs them, priced by the cost model.
#pragma once

#include "controller/analysis/predict/cost_model.hpp"
#include "controller/model/scenario/job.hpp"

namespace railyard::predict {

/// One kind of a step's communication, on the GPU that has the most of it.
struct JobTraffic {
  std::string name;
  traffic::Collective collective = traffic::Collective::all_reduce;
  int ranks = 0;              ///< In a group.
  bool inside_domain = true;  ///< Every such group is.
  int calls = 0;
  double scale_up_bytes = 0;
  double fabric_bytes = 0;
  Seconds time{};  ///< Were the calls made one by one, with nothing beside them.
};

struct JobPlan {
  int gpus = 0;
  int dp = 0;
  std::vector<JobTraffic> traffic;
  Seconds step{};     ///< The sum of the next three.
  Seconds compute{};  ///< Of the GPU that has the most.
  Seconds bubble{};   ///< What it would wait for the others, were communication free.
  Seconds exposed{};
  double tokens_per_second = 0;
};

/// Ranks fill the domains in order. The job's `scale` is for labs, and is ignored.
JobPlan plan_job(JobSpec job, const Interconnect& links);

/// The job with its data parallelism halved and doubled, from the least that its experts allow to
/// `most_gpus`. Each replica keeps its batch.
std::vector<JobPlan> scaling_curve(JobSpec job, const Interconnect& links, int most_gpus);

}  // namespace railyard::predict
