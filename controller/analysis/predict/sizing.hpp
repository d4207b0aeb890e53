// Works out how many switches and cables a Clos network needs for a number of GPUs. "Pod" here
// means that whole cluster. A real pod is too large to emulate, so this file also derives a small
// twin with the same proportions, which is small enough to emulate.
#pragma once

#include <cstdint>

#include "controller/model/fabric/clos.hpp"

namespace railyard::predict {

/// What the user asks for. All ports run at `port_rate`, and only leaves are oversubscribed.
struct PodRequest {
  int hosts = 0;
  int rails = 1;   ///< The number of GPUs in a host, each with its own NIC.
  int planes = 1;  ///< The number of parallel networks. A NIC has a port in each.
  int radix = 64;  ///< The number of ports on a switch.
  double oversubscription = 1;
  std::optional<int> tiers;  ///< If absent, the fewest tiers that suffice are used.
  Layout layout = Layout::rail;
  BitRate port_rate = 400_Gbps;
  std::optional<ScaleUp> scale_up;
};

/// A sized pod. Counts are totals over all planes, and rates are for one direction.
struct Pod {
  /// The pod's shape, as a fabric file would give it. In `spec`, parallel cables between a spine
  /// and a core switch appear as one cable with their summed rate.
  ClosSpec spec;
  int tiers = 2;
  std::int64_t gpus = 0;
  std::int64_t leaves = 0;
  std::int64_t spines = 0;
  std::int64_t cores = 0;
  std::int64_t host_cables = 0;
  std::int64_t switch_cables = 0;
  /// The leaves' actual oversubscription. It can differ from the requested one, because ports come
  /// in whole numbers.
  double oversubscription = 1;
  BitRate bisection;
  BitRate worst_rate;  ///< The rate that a GPU gets when all traffic leaves its leaf.
  // The range of power that pluggable optics at both ends of every cable would draw.
  double least_optics_watts = 0;
  double most_optics_watts = 0;
};

/// Returns the most host ports that one plane can have.
std::int64_t endpoints(int radix, int tiers, double oversubscription = 1);

/// Throws InputError if the hosts do not fit switches of the requested radix.
Pod size_pod(const PodRequest& request);

/// Returns the share of all pairs of GPUs that are in the same scale-up domain (such as NVLink's),
/// if each domain holds `domain` GPUs.
double pairs_in_domain(std::int64_t gpus, int domain);

/// Returns a fabric of at most 16 GPUs that keeps the pod's planes, tiers, layout, oversubscription
/// and rates per GPU.
ClosSpec twin_of(const Pod& pod);

}  // namespace railyard::predict
