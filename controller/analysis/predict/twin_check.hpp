// A twin is a miniature of a pod, small enough to run in a lab (see sizing.hpp). It keeps the pod's
// proportions, but not its numbers: one of two spines is a larger loss than one of sixteen, and
// less of a small all-to-all leaves its leaf. So a twin answers some questions as its pod would,
// and others not. This finds out which, by putting the same questions to the planner for both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/model/fabric/clos.hpp"

namespace railyard::predict {

/// A twin answers a question if its figure is within this share of the pod's.
inline constexpr double twin_tolerance = 0.15;

struct TwinQuestion {
  std::string workload;  ///< Such as "all-to-all".
  /// Such as "a spine down". If it is empty, the question is the healthy bus bandwidth.
  std::string fault;
  /// The predicted slowdown, or the bus bandwidth in GB/s. It is infinite if the workload would
  /// fail, and absent if it could not be predicted.
  std::optional<double> pod;
  /// The same for the twin. Of several ECMP seeds, it is the figure furthest from the pod's.
  std::optional<double> twin;

  /// Returns whether the twin answers as the pod would, or nothing if that is not known.
  [[nodiscard]] std::optional<bool> agrees() const;
};

std::vector<TwinQuestion> compare_twin(const ClosSpec& pod, const ClosSpec& twin);

}  // namespace railyard::predict
