// How a switch or a NIC queues RoCE. Times and rates are the fabric's, not the lab's.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/units.hpp"

namespace railyard {

inline constexpr int priority_count = 8;

/// Thresholds count the bytes that one ingress port has in the buffer, at one priority.
struct Pfc {
  std::vector<int> priorities;
  Bytes xoff;
  Bytes xon;
  /// What may still arrive above `xoff`. If absent, as much as the port's cable needs.
  std::optional<Bytes> headroom;
  /// A queue that stays paused for this long is dropped from, and ignores pauses.
  std::optional<Seconds> watchdog;
  std::optional<Seconds> watchdog_restore;  ///< For how long; `watchdog` if absent.
  bool operator==(const Pfc&) const = default;
};

/// WRED, on the depth of an egress queue.
struct Ecn {
  std::vector<int> priorities;  ///< Empty for all of them.
  Bytes kmin;
  Bytes kmax;
  double pmax = 0;
  bool operator==(const Ecn&) const = default;
};

/// The defaults are those of the DCQCN paper (Zhu and others, SIGCOMM 2015).
struct Dcqcn {
  double g = 1.0 / 256;
  Seconds cnp_interval{50e-6};
  Seconds alpha_period{55e-6};
  Seconds decrease_period{50e-6};  ///< The least time between two cuts.
  Seconds increase_period{55e-6};
  Bytes byte_counter{10'000'000};
  int fast_recovery_steps = 5;
  /// These three follow from the port's rate if absent.
  std::optional<BitRate> additive_increase;
  std::optional<BitRate> hyper_increase;
  std::optional<BitRate> min_rate;
  bool operator==(const Dcqcn&) const = default;
};

struct QosProfile {
  std::string name;  ///< Of its file, for messages.
  int roce_dscp = 26;
  int cnp_dscp = 48;
  Bytes buffer = 4_MiB;           ///< Shared by a switch's ports.
  std::map<int, int> priorities;  ///< By DSCP; the rest go to priority 0.
  std::vector<int> strict;        ///< Served before the others, the highest first.
  std::map<int, int> weights;     ///< Of the other priorities; 1 if absent.
  std::optional<Pfc> pfc;
  std::optional<Ecn> ecn;
  std::optional<Dcqcn> dcqcn;

  [[nodiscard]] int priority_of(int dscp) const {
    return priorities.contains(dscp) ? priorities.at(dscp) : 0;
  }
  bool operator==(const QosProfile&) const = default;
};

/// With a profile, a fabric's ports are modelled ASIC ports, and otherwise `tc` ports.
struct FabricQos {
  QosProfile common;
  std::map<std::string, QosProfile> nodes;  ///< Those that differ.

  [[nodiscard]] const QosProfile& of(const std::string& node) const {
    const auto own = nodes.find(node);
    return own == nodes.end() ? common : own->second;
  }
  bool operator==(const FabricQos&) const = default;
};

}  // namespace railyard
