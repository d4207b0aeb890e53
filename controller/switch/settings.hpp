// What the model is told of one switch or NIC. All its times and rates are the fabric's.
#pragma once

#include <limits>

#include "controller/model/faults/wiring.hpp"

namespace railyard::asic {

inline constexpr Seconds never{std::numeric_limits<double>::infinity()};
/// How far a port may run ahead of its rate, as a `tc` port does. Its caller may be as late.
inline constexpr Bytes burst = 4_KiB;

struct PortSettings {
  int interface = 0;  ///< Another number means another cable, whose counters start from zero.
  BitRate line_rate;  ///< As planned. Pause quanta and DCQCN refer to it.
  Egress egress;
  Seconds round_trip{};  ///< Of its cable.
  bool down = false;
  bool storming = false;
  bool faces_storm = false;  ///< When this ends, the watchdog lets go at once.
  std::string mac;           ///< Six bytes.
  std::uint64_t seed = 0;
  bool operator==(const PortSettings&) const = default;
};

struct DeviceSettings {
  bool is_nic = false;
  QosProfile profile;
  std::vector<PortSettings> ports;
  bool operator==(const DeviceSettings&) const = default;
};

}  // namespace railyard::asic
