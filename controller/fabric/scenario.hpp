// What a user asks for: workloads, the faults to run them under, and what to expect.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/units.hpp"
#include "controller/fabric/fabric.hpp"
#include "trafficgen/schedule/program.hpp"

namespace railyard {

enum class Placement { packed, scattered };

enum class FailoverMode { off, on, adaptive };

/// One step of a job, or a replayed log.
struct Script {
  std::string kind;          ///< "job" or "replay".
  double scale = 1;          ///< Sizes and compute times are the real ones divided by this.
  traffic::Program program;  ///< In fabric time.
};

struct Workload {
  std::string name;
  traffic::Call call;  ///< With a script, only its seed, channels and PXN count.
  std::shared_ptr<const Script> script;
  int iterations = 1;
  int qps = 1;
  bool split = true;
  FailoverMode failover = FailoverMode::off;
  bool tcp = false;
  Placement placement = Placement::packed;
  std::vector<std::string> hosts;  ///< Empty for all of them, as is `rails`.
  std::vector<int> rails;
  std::optional<int> traffic_class;
  std::optional<int> gid_index;
  std::optional<int> timeout;  ///< The verbs exponent: 4.096 us * 2^timeout.
  int retry_count = 6;
  /// The workload whose baseline gives this one's slowdown, if not its own.
  std::optional<std::string> reference;
  std::vector<std::string> warnings;
};

/// "all_reduce", or the kind of its script.
std::string collective_name(const Workload& workload);
std::string to_string(FailoverMode mode);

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
  /// With either of these, the slowdown's bounds hold for each iteration in the range, from 1.
  std::optional<int> from_iteration;
  std::optional<int> to_iteration;
  std::optional<double> min_efficiency;
  std::optional<double> min_scaling_efficiency;
  std::optional<double> min_spine_share;
  std::optional<double> max_spine_share;
  std::optional<std::uint64_t> max_drops;
  std::optional<std::uint64_t> max_retransmits;
};

struct Case {
  std::string name;
  std::vector<Fault> faults;
  std::vector<std::string> workloads;  ///< Names, never empty.
  std::vector<Expectation> expectations;
  bool together = false;  ///< Its workloads run at the same time, not in turn.
};

struct Scenario {
  std::string name;
  std::uint64_t seed = 1;
  std::vector<Workload> workloads;
  std::vector<Case> cases;  ///< The first is "baseline".
};

const Workload& workload_named(const Scenario& scenario, const std::string& name);
/// The sets of workloads that a case runs, one set after another.
std::vector<std::vector<const Workload*>> stages_of(const Scenario& scenario, const Case& trial);

}  // namespace railyard
