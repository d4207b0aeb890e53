// A plan is only as good as the rates and latencies that go into it. Some come from the user, some
// from a vendor's data sheet, and some are guesses. So each figure of the hardware carries its
// basis, and reports show it.
#pragma once

#include <cstdint>

#include "common/errors.hpp"
#include "controller/analysis/predict/cost_model.hpp"

namespace railyard::predict {

enum class Basis { given, published, preliminary, assumed, fitted, derived };

inline constexpr std::array basis_names{"given",   "published", "preliminary",
                                        "assumed", "fitted",    "derived"};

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

// RoCE sustains 60 to 90% of its rate, and an Ethernet hop takes 400 to 600 ns. InfiniBand is NDR,
// and NVLink is Blackwell's, for which neither latency nor efficiency is published.
inline constexpr std::array link_kinds{LinkKind{"roce", 400_Gbps, Seconds{500e-9}, 0.85},
                                       LinkKind{"infiniband", 400_Gbps, Seconds{100e-9}, 0.9},
                                       LinkKind{"nvlink", 7200_Gbps}};
/// A path crosses a leaf, a spine and another leaf.
inline constexpr int switches_on_path = 3;
/// Light covers 200 km of fibre in a millisecond.
inline constexpr Seconds fibre_per_km{1e-3 / 200};

struct Hardware {
  Sourced<int> rails{1};
  Sourced<int> planes{1};
  Sourced<BitRate> port_rate{400_Gbps};
  Sourced<double> oversubscription{1};
  Sourced<int> domain{1};          ///< The GPUs in one scale-up domain.
  Sourced<BitRate> scale_up_rate;  ///< Zero where it is not known.

  std::string link;  ///< The name of a LinkKind. It is empty where only a rate is given, and the
                     ///< link is then ideal.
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

  [[nodiscard]] Interconnect interconnect() const {
    require_scale_up_rate();
    return {.fabric = {port_rate.value * planes.value, latency.value, efficiency.value},
            .oversubscription = oversubscription.value,
            .domain = domain.value,
            .scale_up = {scale_up_rate.value, scale_up_latency.value, scale_up_efficiency.value}};
  }
};

}  // namespace railyard::predict
