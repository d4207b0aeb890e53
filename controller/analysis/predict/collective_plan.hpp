// Answers "how long does this collective take?" for several algorithms and rank counts at once. A
// user's own nccl-tests output can first set the hardware's latency and efficiency.
#pragma once

#include <optional>

#include "controller/analysis/predict/calibration.hpp"
#include "controller/analysis/predict/hardware.hpp"
#include "controller/model/logs/tests_run.hpp"

namespace railyard::predict {

struct FittedLog {
  Question run;  ///< What the log measured, at its largest size.
  std::size_t rows = 0;
  Calibration fit;
  std::vector<std::string> warnings;
};

/// Fits `hardware` to one of the `runs` in `file`. `asked` is the collective that the user named,
/// in lower case, or empty. Where no rate is known, the rate is fitted in place of the efficiency.
FittedLog fit_to_log(const std::vector<TestsRun>& runs, const std::string& file,
                     const std::string& asked, Hardware& hardware);

struct Answer {
  Question question;
  Cost cost;
  std::optional<Seconds> compute;  ///< One rank's share of the work before each call.
  double speedup = 1;              ///< Over the preceding answer, if that has the same algorithm.

  [[nodiscard]] Seconds step() const { return cost.time() + compute.value_or(Seconds{}); }
  [[nodiscard]] BitRate algbw() const {
    return {8 * static_cast<double>(question.size.count) / cost.time().count()};
  }
  [[nodiscard]] BitRate busbw() const {
    return algbw() * bus_factor(question.collective, question.ranks);
  }
};

struct CollectivePlan {
  Interconnect links;
  std::optional<double> sharp_efficiency;  ///< Set if it replaced the links' own efficiency.
  std::vector<Answer> answers;
};

/// `work` is the time that one GPU would need for all the computing before each call.
CollectivePlan plan_collective(const Hardware& hardware, const Interconnect& links,
                               const std::vector<Question>& questions, std::optional<Seconds> work);

}  // namespace railyard::predict
