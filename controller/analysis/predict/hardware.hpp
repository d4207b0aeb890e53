// A prediction of `railyard plan` is only as good as the rates and latencies that go into it. Some
// come from the user, some from a vendor's data sheet, and some are guesses. So each figure of the
// hardware carries its basis, which says where the figure came from, and reports show that basis.
#pragma once

#include "common/errors.hpp"
#include "controller/analysis/predict/cost_model.hpp"

namespace railyard::predict {

/// Says where a figure comes from. The user has `given` it, a vendor has `published` it or
/// announced it as `preliminary`, Railyard has `assumed` it, it was `fitted` to measurements, or it
/// is `derived` from other figures.
enum class Basis { given, published, preliminary, assumed, fitted, derived };

inline constexpr std::array basis_names{"given",   "published", "preliminary",
                                        "assumed", "fitted",    "derived"};

/// A figure together with its basis.
template <typename T>
struct Sourced {
  T value{};
  Basis basis = Basis::assumed;
};

/// The usual figures of one kind of link.
struct LinkKind {
  const char* name;
  BitRate rate;
  Seconds hop{};  ///< The latency of one switch.
  double efficiency = 1;
};

// RoCE sustains 60 to 90% of its rate, and an Ethernet hop takes 400 to 600 ns. The InfiniBand
// figures are for NDR. The NVLink rate is that of NVIDIA's Blackwell GPUs. Its latency and
// efficiency are not published, so it is taken to be ideal.
inline constexpr std::array link_kinds{LinkKind{"roce", 400_Gbps, Seconds{500e-9}, 0.85},
                                       LinkKind{"infiniband", 400_Gbps, Seconds{100e-9}, 0.9},
                                       LinkKind{"nvlink", 7200_Gbps}};
/// A path crosses a leaf, a spine and another leaf.
inline constexpr int switches_on_path = 3;
/// Light covers 200 km of fibre in a millisecond.
inline constexpr Seconds fibre_per_km{1e-3 / 200};

/// The figures of a cluster that `railyard plan` calculates with.
struct Hardware {
  Sourced<int> rails{1};   ///< The number of GPUs in a host, each with its own NIC.
  Sourced<int> planes{1};  ///< The number of parallel networks. A NIC has a port in each.
  Sourced<BitRate> port_rate{400_Gbps};
  Sourced<double> oversubscription{1};
  /// The number of GPUs in one scale-up domain, which NVLink or the like joins.
  Sourced<int> domain{1};
  Sourced<BitRate> scale_up_rate;  ///< One GPU's rate inside its domain, or zero if unknown.

  /// The name of one of `link_kinds`. It is empty if the user gave only a rate, and the link is
  /// then taken to be ideal.
  std::string link;
  Sourced<double> efficiency{1};
  Sourced<Seconds> latency;
  Sourced<double> scale_up_efficiency{1};
  Sourced<Seconds> scale_up_latency;

  [[nodiscard]] bool has_scale_up() const {
    return domain.value > 1 && scale_up_rate.value > BitRate{};
  }

  void require_scale_up_rate() const {
    if (domain.value > 1 && !has_scale_up()) {
      throw InputError("the scale-up domain of " + std::to_string(domain.value) +
                       " GPUs has no rate; add --scale-up-rate, such as 450GB/s");
    }
  }

  /// Returns the figures without their bases, for cost_model.hpp. Throws InputError if there are
  /// scale-up domains whose rate is unknown.
  [[nodiscard]] Interconnect interconnect() const {
    require_scale_up_rate();
    return {.fabric = {port_rate.value * planes.value, latency.value, efficiency.value},
            .oversubscription = oversubscription.value,
            .domain = domain.value,
            .scale_up = {scale_up_rate.value, scale_up_latency.value, scale_up_efficiency.value}};
  }
};

}  // namespace railyard::predict
