// Prices workloads on a fabric under faults, at any scale and without a lab.
#pragma once

#include <memory>

#include "controller/model/observation/observation.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard::predict {

/// The link that is busy for longest.
struct Bottleneck {
  std::optional<std::pair<Port, Port>> cable;  ///< From and to; absent for a scale-up port.
  std::string name;
  BitRate rate;
  double busy = 0;  ///< As a share of the workload's time.
};

struct Prediction {
  int ranks = 0;
  std::optional<Seconds> time;  ///< Of one iteration. Without it, `reason` says why.
  std::string reason;
  bool fails = false;
  std::size_t flows = 0;
  std::optional<Bottleneck> bottleneck;
};

/// The ratio of two predicted times, if there are both. If only the baseline lacks a time, the
/// prediction takes over the baseline's `reason`. A plan and a result keep these in different
/// types.
template <typename Predicted>
std::optional<double> slowdown_over(const Predicted& baseline, Predicted& own) {
  if (own.time && !baseline.time) {
    own.reason = "in the baseline, " + baseline.reason;
  }
  return own.time && baseline.time ? std::optional(*own.time / *baseline.time) : std::nullopt;
}

struct Trial {
  std::vector<const Workload*> workloads;  ///< They run at the same time.
  std::vector<Fault> faults;
  /// Added to each workload's seed, for another draw of ECMP paths.
  std::uint64_t draw = 0;
  /// By workload, the paths that a lab's kernel chose, in the order of queue_pairs(); or nothing.
  std::vector<std::vector<Path>> paths;
};

/// Keeps what trials have in common, so the fabric and the workloads must outlive it.
class Predictor {
 public:
  explicit Predictor(const Fabric& fabric);
  ~Predictor();

  /// One for each workload.
  std::vector<Prediction> predict(const Trial& trial);

 private:
  struct Memory;
  std::vector<Prediction> price(const Trial& trial, const std::vector<Fault>& faults);

  const Fabric& fabric_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace railyard::predict
