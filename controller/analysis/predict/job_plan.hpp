// Predicts how long one step of a training or inference job takes on the full number of GPUs, for
// `railyard plan job`. The job is laid out as the same compute and collectives that an emulated lab
// would run. The cost model (cost_model.hpp) gives each collective's time, and program_run.hpp
// works out how they overlap.
#pragma once

#include "controller/analysis/predict/cost_model.hpp"
#include "controller/model/scenario/job.hpp"

namespace railyard::predict {

/// One kind of communication in a step, such as that of tensor parallelism. The figures are those
/// of the GPU that spends the most time on it.
struct JobTraffic {
  std::string name;
  traffic::Collective collective = traffic::Collective::all_reduce;
  int ranks = 0;  ///< The number of ranks in each group that communicates.
  /// This is true if every group stays inside one scale-up domain (such as NVLink's), and so sends
  /// nothing over the network.
  bool inside_domain = true;
  int calls = 0;
  double scale_up_bytes = 0;
  double fabric_bytes = 0;
  Seconds time{};  ///< The time of all calls, if they ran one by one and alone.
};

struct JobPlan {
  int gpus = 0;
  int dp = 0;  ///< The degree of data parallelism: the number of replicas of the model.
  std::vector<JobTraffic> traffic;
  Seconds step{};     ///< The sum of `compute`, `bubble` and `exposed`.
  Seconds compute{};  ///< The compute time of the busiest GPU.
  Seconds bubble{};   ///< How long that GPU would wait for others if communication were free.
  Seconds exposed{};  ///< The communication time that compute does not hide.
  double tokens_per_second = 0;
};

/// Predicts a step, with the ranks filling the scale-up domains in order. It ignores the job's
/// `scale`, which only shrinks a job to fit a lab.
JobPlan plan_job(JobSpec job, const Interconnect& links);

/// Predicts the job on more and more GPUs, by doubling its number of replicas (`dp`) while it needs
/// at most `most_gpus`. To find the first size, `dp` is halved for as long as it stays a multiple
/// of the expert parallelism (`ep`). For example, dp = 24 and ep = 2 give 6, 12, 24, 48 and so on.
/// Each replica keeps its batch size.
std::vector<JobPlan> scaling_curve(JobSpec job, const Interconnect& links, int most_gpus);

}  // namespace railyard::predict
