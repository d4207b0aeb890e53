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
  /// The fabric's links. Their rate is the sum of the rates of one GPU's network ports.
  Level fabric;
  /// The fabric's rate is divided by this for all traffic that leaves a domain, which is the worst
  /// case. Method::sharp is exempt.
  double oversubscription = 1;
  int domain = 1;  ///< The number of GPUs in one scale-up domain.
  Level scale_up;  ///< The links inside a scale-up domain. Their rate is that of one GPU.
  int sites = 1;
  /// The links between sites. Their rate is shared by a whole site, and their latency is added to
  /// the fabric's.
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
  Bytes size;  ///< The larger of a rank's input and output, which is how nccl-tests counts size.
  Method method = Method::ring;  ///< The algorithm. It matters only for all-reduce.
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

/// Predicts the time, with the ranks spread evenly over the sites and packed into as few scale-up
/// domains as possible.
Cost cost_of(const Question& question, const Interconnect& links);

}  // namespace railyard::predict
