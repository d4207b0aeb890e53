// The latency-bandwidth cost of a collective, from rates alone: no fabric, and no collisions.
#pragma once

#include <array>
#include <string>

#include "trafficgen/schedule/collective.hpp"

namespace railyard::predict {

/// One kind of link. Its rate is per direction.
struct Level {
  BitRate rate;
  Seconds latency{};  ///< From rank to rank.
  double efficiency = 1;
};

/// GPUs in scale-up domains, domains on a fabric, and fabrics at sites.
struct Interconnect {
  Level fabric;  ///< The rate of all of a GPU's ports.
  /// The worst case: whatever leaves a domain meets it, unless the switches reduce it.
  double oversubscription = 1;
  int domain = 1;
  Level scale_up;  ///< Of a GPU.
  int sites = 1;
  Level between_sites;  ///< Of a whole site. Its latency comes on top of the fabric's.
};

/// With `sharp`, the switches reduce.
enum class Method { ring, tree, hierarchical, sharp };

inline constexpr std::array method_names{"ring", "tree", "hierarchical", "sharp"};

struct Question {
  traffic::Collective collective = traffic::Collective::all_reduce;
  int ranks = 2;
  Bytes size;                    ///< As nccl-tests counts it.
  Method method = Method::ring;  ///< Only all-reduce has a choice.
};

/// What the busiest link of one level sends, and how long that takes.
struct Load {
  double bytes = 0;
  Seconds time{};
};

struct Cost {
  Seconds latency{};
  Seconds transfer{};
  Load scale_up;
  Load fabric;
  Load between_sites;

  [[nodiscard]] Seconds time() const { return latency + transfer; }
  /// "scale-up", "fabric", "sites" or "latency": whichever takes longest.
  [[nodiscard]] std::string limit() const;
};

/// Ranks are spread evenly over the sites, and over as few domains as hold them.
Cost cost_of(const Question& question, const Interconnect& links);

}  // namespace railyard::predict
