// A fault is what a case does to a fabric, such as slowing one cable. It is a plain value, so that
// it can be sent to a lab's agent. What each kind means is declared in kinds/; see fault_type.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

/// The registry of fault kinds. Each has its `declare_fault` in kinds/, or the programs do not
/// link.
enum class FaultKind {
  rate,
  loss,
  corrupt,
  delay,
  down,
  blackhole,
  flap,
  mtu,
  swap,
  switch_down,
  plane_down,
  config,
  ecmp,
  background,
  straggler,
  qos,
  pause_storm,
  command,
  count  ///< The number of kinds. Add a new kind above this line.
};

/// What a switch's ECMP hash is restricted to.
enum class HashInput { addresses };

/// Each kind uses only the members that its keys name.
struct Fault {
  FaultKind kind = FaultKind::rate;
  std::vector<Port> links;  ///< One port, two for `swap`, or none.
  Direction direction = Direction::both;
  double factor = 1;
  double percent = 0;
  Seconds time{};  ///< Fabric time, as is `jitter`.
  Seconds jitter{};
  int plane = 0;
  std::string node;  ///< For `ecmp`, empty means every switch.
  Bytes size;        ///< An MTU, or one burst of background traffic.
  Seconds period{};  ///< Lab time.
  Port from;
  Port to;
  int rank = 0;
  std::vector<std::string> vtysh;
  std::optional<HashInput> hash;
  std::optional<int> hash_seed;
  std::optional<QosProfile> profile;
  std::vector<std::string> apply;  ///< Argument vectors of a `command` fault.
  std::vector<std::string> heal;
  // A fault with none of the following lasts for the whole case.
  std::optional<int> at_iteration;  ///< Counted from 1.
  std::optional<int> for_iterations;
  std::optional<Seconds> at;  ///< Lab time from the start of each workload, as is `duration`.
  std::optional<Seconds> duration;

  bool operator==(const Fault&) const = default;
};

std::string to_string(FaultKind kind);
/// Describes the fault to a user: "h3:r0a at 0.25 of its rate".
std::string describe(const Fault& fault);
/// Whether the fault lasts for only a part of its case.
bool is_transient(const Fault& fault);
/// Whether it changes what a port does with packets, and leaves the cable in place.
bool degrades_cable(FaultKind kind);

}  // namespace railyard
