// How many switches and cables a pod needs, and a small twin of it that fits a lab.
#pragma once

#include <cstdint>

#include "controller/model/fabric/clos.hpp"

namespace railyard::predict {

/// Every port of every switch runs at `port_rate`. Only the leaves are oversubscribed.
struct PodRequest {
  int hosts = 0;
  int rails = 1;
  int planes = 1;
  int radix = 64;
  double oversubscription = 1;
  std::optional<int> tiers;  ///< The fewest that will do, if absent.
  Layout layout = Layout::rail;
  BitRate port_rate = 400_Gbps;
  std::optional<ScaleUp> scale_up;
};

/// Counts are over all planes, and rates per direction.
struct Pod {
  /// Parallel cables between a spine and a core are one cable of their summed rate here.
  ClosSpec spec;
  int tiers = 2;
  std::int64_t gpus = 0;
  std::int64_t leaves = 0;
  std::int64_t spines = 0;
  std::int64_t cores = 0;
  std::int64_t host_cables = 0;
  std::int64_t switch_cables = 0;
  double oversubscription = 1;  ///< As built, from whole ports.
  BitRate bisection;
  BitRate worst_rate;  ///< Of a GPU, when all traffic leaves its leaf.
  /// With pluggable optics at both ends of every cable.
  double least_optics_watts = 0;
  double most_optics_watts = 0;
};

/// The most host ports that one plane can have.
std::int64_t endpoints(int radix, int tiers, double oversubscription = 1);

/// Throws InputError if the switches are too small.
Pod size_pod(const PodRequest& request);

/// The share of all pairs of GPUs that are in one scale-up domain.
double pairs_in_domain(std::int64_t gpus, int domain);

/// At most 16 GPUs, with the pod's planes, tiers, layout, oversubscription and rates a GPU.
ClosSpec twin_of(const Pod& pod);

}  // namespace railyard::predict
