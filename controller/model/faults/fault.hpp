// What a case does to a fabric.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/model/fabric/fabric.hpp"

namespace railyard {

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
  command
};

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
  bool hash_ignores_ports = false;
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
/// For people: "h3:r0a at 0.25 of its rate".
std::string describe(const Fault& fault);
bool is_transient(const Fault& fault);
/// Whether it changes what a port does with packets, and leaves the cable in place.
bool degrades_cable(FaultKind kind);

}  // namespace railyard
