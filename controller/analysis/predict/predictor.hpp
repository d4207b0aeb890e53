// Predicts how long workloads take on a fabric (a cluster's network) under faults, from a model of
// flows that share links fairly. It starts no emulated lab, so it works at full size. `railyard
// plan` prints its predictions, and `railyard run` shows them beside what it measured.
#pragma once

#include <memory>

#include "controller/model/observation/observation.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard::predict {

/// The link that is busy for longest.
struct Bottleneck {
  /// The ports from which and to which the link leads. They are absent if the link is a GPU's
  /// scale-up port, such as NVLink.
  std::optional<std::pair<Port, Port>> cable;
  std::string name;
  BitRate rate;
  double busy = 0;  ///< The share of the workload's time for which the link is busy.
};

struct Prediction {
  int ranks = 0;
  std::optional<Seconds> time;  ///< The time of one iteration, if it can be predicted.
  std::string reason;           ///< Why `time` is absent.
  bool fails = false;           ///< True if the workload is predicted not to finish at all.
  std::size_t flows = 0;
  std::optional<Bottleneck> bottleneck;
};

/// Returns `own`'s time divided by that of the baseline, which is the run without faults. Returns
/// nothing if either has no time. If only the baseline has no time, this also copies the baseline's
/// `reason` to `own`. It is a template because plans and results keep predictions in different
/// types.
template <typename Predicted>
std::optional<double> slowdown_over(const Predicted& baseline, Predicted& own) {
  if (own.time && !baseline.time) {
    own.reason = "in the baseline, " + baseline.reason;
  }
  return own.time && baseline.time ? std::optional(*own.time / *baseline.time) : std::nullopt;
}

/// Workloads that run at the same time, and the faults under which they run.
struct Trial {
  std::vector<const Workload*> workloads;
  std::vector<Fault> faults;
  /// This is added to each workload's seed, to get another random choice of ECMP paths.
  std::uint64_t draw = 0;
  /// For each workload, the paths that its queue pairs took in a running lab, in the order of
  /// queue_pairs(). If it is empty, the model chooses the paths.
  std::vector<std::vector<Path>> paths;
};

/// A Predictor caches work between trials, and keeps references to the fabric and the workloads, so
/// both must outlive it.
class Predictor {
 public:
  explicit Predictor(const Fabric& fabric);
  ~Predictor();

  /// Returns one prediction for each of the trial's workloads.
  std::vector<Prediction> predict(const Trial& trial);

 private:
  struct Memory;
  std::vector<Prediction> price(const Trial& trial, const std::vector<Fault>& faults);

  const Fabric& fabric_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace railyard::predict
