// What a user asks for: workloads, the faults to run them under, and what to expect.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/units.hpp"
#include "controller/fabric/fabric.hpp"

namespace railyard {

enum class Placement { packed, scattered };

struct Workload {
  std::string name;
  std::string collective;  ///< As railyard-trafficgen spells it: "all_reduce".
  Bytes size;
  int iterations = 1;
  int qps = 1;
  Placement placement = Placement::packed;
  std::vector<std::string> hosts;  ///< Empty for all of them.
  std::optional<int> traffic_class;
  std::optional<int> gid_index;
  std::optional<int> timeout;  ///< The verbs exponent: 4.096 us * 2^timeout.
  int retry_count = 6;
};

enum class FaultKind { rate, loss, delay, down, swap, plane_down, command };

/// Seen from the named end of the cable.
enum class Direction { both, tx, rx };

struct Fault {
  FaultKind kind = FaultKind::rate;
  std::vector<Port> links;  ///< One port; two for `swap`; none for `plane_down` and `command`.
  Direction direction = Direction::both;
  double factor = 1;
  double percent = 0;
  Seconds time{};  ///< Fabric time, as is `jitter`.
  Seconds jitter{};
  int plane = 0;
  std::vector<std::string> apply;  ///< Argument vectors of a `command` fault.
  std::vector<std::string> heal;
  // A fault with none of the following lasts for the whole case.
  std::optional<int> at_iteration;  ///< Counted from 1.
  std::optional<int> for_iterations;
  std::optional<Seconds> at;  ///< Lab time from the start of each workload, as is `duration`.
  std::optional<Seconds> duration;
};

std::string to_string(FaultKind kind);
std::string to_string(Direction direction);
/// For people: "h3:r0a at 0.25 of its rate".
std::string describe(const Fault& fault);
bool is_transient(const Fault& fault);

struct Expectation {
  std::optional<std::string> workload;  ///< Empty for each workload of the case.
  std::string status = "ok";
  std::optional<double> min_slowdown;
  std::optional<double> max_slowdown;
  std::optional<double> min_efficiency;
  std::optional<std::uint64_t> max_drops;
  std::optional<std::uint64_t> max_retransmits;
  std::optional<std::uint64_t> max_findings;
};

struct Case {
  std::string name;
  std::vector<Fault> faults;
  std::vector<std::string> workloads;  ///< Names, never empty.
  std::vector<Expectation> expectations;
};

struct Scenario {
  std::string name;
  std::uint64_t seed = 1;
  std::vector<Workload> workloads;
  std::vector<Case> cases;  ///< The first is "baseline".
};

}  // namespace railyard
