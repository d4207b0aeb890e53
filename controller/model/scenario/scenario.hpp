// What a user asks for: workloads, the faults to run them under, and what to expect.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/units.hpp"
#include "controller/model/fabric/fabric.hpp"
#include "controller/model/faults/fault.hpp"
#include "controller/model/scenario/expectation.hpp"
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

/// The members that a user sets each have a row in workload_keys.cpp, which describes them.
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
  bool diagnose = true;
};

const Workload& workload_named(const Scenario& scenario, const std::string& name);
/// The sets of workloads that a case runs, one set after another.
std::vector<std::vector<const Workload*>> stages_of(const Scenario& scenario, const Case& trial);

}  // namespace railyard
