// Predicts a collective's time from a formula: the number of steps times the latency, plus the
// bytes on the busiest link divided by its rate. It needs only rates, so it answers at once for any
// number of GPUs. It knows no topology, and so no ECMP collisions or faults; predictor.hpp models
// those.
//
// There are three levels of links. GPUs form scale-up domains (joined by NVLink or the like), a
// fabric (the cluster's network) joins the domains of one site, and long links join the sites.
#pragma once

#include <array>
#include <string>

#include "trafficgen/schedule/collective.hpp"

namespace railyard::predict {

/// The links of one level.
struct Level {
  BitRate rate;           ///< The rate in each direction.
  Seconds latency{};      ///< The latency from one rank to another.
  double efficiency = 1;  ///< The share of `rate` that a collective reaches.
};

struct Interconnect {
  Level fabric;  ///< Its rate is the sum of one GPU's network ports.
  /// The fabric's rate is divided by this for all traffic that leaves a domain, which is the worst
  /// case. Method::sharp is exempt.
  double oversubscription = 1;
  int domain = 1;  ///< The number of GPUs in one scale-up domain.
  Level scale_up;  ///< Its rate is that of one GPU.
  int sites = 1;
  /// Its rate is shared by a whole site, and its latency is added to the fabric's.
  Level between_sites;
};

/// The algorithms for all-reduce. `hierarchical` runs a ring at each level in turn. With `sharp`,
/// the switches add up the data, as in NVIDIA's SHARP.
enum class Method { ring, tree, hierarchical, sharp };

inline constexpr std::array method_names{"ring", "tree", "hierarchical", "sharp"};

/// A collective whose time is to be predicted.
struct Question {
  traffic::Collective collective = traffic::Collective::all_reduce;
  int ranks = 2;
  Bytes size;                    ///< The size as nccl-tests counts it.
  Method method = Method::ring;  ///< Only all-reduce has a choice.
};

/// The bytes that the busiest link of one level sends, and how long that takes.
struct Load {
  double bytes = 0;
  Seconds time{};
};

/// A predicted time, split into latency and transfer, with the load on each level.
struct Cost {
  Seconds latency{};
  Seconds transfer{};
  Load scale_up;
  Load fabric;
  Load between_sites;

  [[nodiscard]] Seconds time() const { return latency + transfer; }
  /// Returns what takes longest: "scale-up", "fabric", "sites" or "latency".
  [[nodiscard]] std::string limit() const;
};

/// Predicts the time, with the ranks spread evenly over the sites and over as few domains as hold
/// them.
Cost cost_of(const Question& question, const Interconnect& links);

}  // namespace railyard::predict
