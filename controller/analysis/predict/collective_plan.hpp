// This is the calculation behind `railyard plan collective`, which predicts how long a collective
// takes, for several algorithms and numbers of ranks at once. If the user supplies the output of
// nccl-tests from a real cluster, the links' latency and efficiency (the share of their rate that a
// collective reaches) are first fitted to it.
#pragma once

#include <optional>

#include "controller/analysis/predict/calibration.hpp"
#include "controller/analysis/predict/hardware.hpp"
#include "controller/model/logs/tests_run.hpp"

namespace railyard::predict {

/// The outcome of fitting the hardware's figures to nccl-tests output.
struct FittedLog {
  Question run;          ///< What the log measured, at its largest size.
  std::size_t rows = 0;  ///< The number of measured sizes that the fit used.
  Calibration fit;
  std::vector<std::string> warnings;
};

/// Changes `hardware` to fit one of the `runs` that were read from `file`. `asked` is the
/// collective that the user named, in lower case, or is empty. The fit normally sets the links'
/// latency and efficiency. But if the ports' rate is only Railyard's assumption, and no NVLink or
/// the like joins the GPUs, it sets the ports' rate to the rate that the log shows, and the
/// efficiency to 1.
FittedLog fit_to_log(const std::vector<TestsRun>& runs, const std::string& file,
                     const std::string& asked, Hardware& hardware);

/// The prediction for one algorithm and one number of ranks.
struct Answer {
  Question question;
  Cost cost;
  /// The time for which each rank computes before each call, if the user gave an amount of work.
  std::optional<Seconds> compute;
  /// How many times faster a step (the compute plus the collective) is than in the preceding
  /// element of CollectivePlan::answers. It is 1 if that element has another algorithm.
  double speedup = 1;

  [[nodiscard]] Seconds step() const { return cost.time() + compute.value_or(Seconds{}); }
  /// Returns the algorithm bandwidth as nccl-tests defines it: the size divided by the time.
  [[nodiscard]] BitRate algbw() const {
    return {8 * static_cast<double>(question.size.count) / cost.time().count()};
  }
  /// Returns nccl-tests' bus bandwidth, which can be compared with the rate of a rank's ports.
  [[nodiscard]] BitRate busbw() const {
    return algbw() * bus_factor(question.collective, question.ranks);
  }
};

struct CollectivePlan {
  Interconnect links;
  /// The efficiency that replaced the fabric's own for SHARP (reduction in the switches), if any.
  std::optional<double> sharp_efficiency;
  std::vector<Answer> answers;
};

/// Answers the questions in order. `work` is the time that a single GPU would need for all the
/// computing before each call. The ranks share it equally.
CollectivePlan plan_collective(const Hardware& hardware, const Interconnect& links,
                               const std::vector<Question>& questions, std::optional<Seconds> work);

}  // namespace railyard::predict
