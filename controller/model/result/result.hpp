// A run has several reports: a table, result.json, a page, and files for CI. So that they cannot
// disagree, all are made from one value, the Result. storage.hpp says how it is stored and read
// back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/observation.hpp"
#include "controller/model/scenario/scenario.hpp"

namespace railyard {

struct Environment {
  std::string on;        ///< "sandbox", "host" or "hardware".
  std::string launcher;  ///< "netns" or "containerlab"; on hardware, the user's launch program.
  std::string kernel;
  std::string transport;
  double dilation = 1;
  std::string ports = "tc";  ///< Or "asic".
  bool virtual_time = false;
  std::string version = RAILYARD_VERSION;  ///< Of the Railyard that measured.
};

/// Payload that one rank's port sent to another's, or that went through shared memory.
struct Flow {
  int from = 0;
  int to = 0;
  std::string transport;
  std::optional<int> plane;
  Bytes payload;
};

/// A connection gave up a plane, or took it back.
struct FailoverEvent {
  int from = 0;
  int to = 0;
  int plane = 0;
  int iteration = 0;
  bool restored = false;
};

/// One rank's share of a step, as a mean over the iterations.
struct RankStep {
  Seconds time{};
  Seconds compute{};
};

/// Where the time of a job's step went: compute, bubble and exposed communication add up to it.
struct StepFigures {
  Seconds compute{};  ///< Modelled: the busiest rank's.
  Seconds bubble{};   ///< Modelled: how long that rank would wait if communication took no time.
  Seconds exposed{};
  std::optional<double> scaling_efficiency;  ///< Absent without compute.
  std::vector<RankStep> ranks;
  Seconds deviation{};  ///< The standard deviation of the ranks' times.
};

/// What was measured of a workload that succeeded. Times are fabric times. figures.hpp has the
/// table of the figures that users can bound, sweep and compare.
struct Figures {
  Seconds time{};  ///< The mean of `iteration_times`.
  std::vector<Seconds> iteration_times;
  // Only a collective has the two bandwidths and an efficiency.
  std::optional<BitRate> algorithm_bandwidth;
  std::optional<BitRate> bus_bandwidth;
  std::optional<double> efficiency;
  std::optional<Seconds> baseline;  ///< The time that slowdowns are measured against.
  std::optional<std::uint64_t> retransmits;
  std::optional<std::uint64_t> drops;
  std::optional<double> cpu_busy;
  std::optional<Bytes> spine_bytes;
  std::optional<double> spine_share;  ///< Of the bytes that hosts sent.
  std::optional<StepFigures> step;
};

/// The slowdown of the mean iteration, or of an iteration that took `time`.
std::optional<double> slowdown(const Figures& figures, std::optional<Seconds> time = std::nullopt);
/// A percentile of the iterations' times, by nearest rank: 0 gives the least, and 100 the most.
Seconds percentile(const Figures& figures, int percent);

/// What the planner expects. Without figures, `reason` says what it cannot price.
struct PredictedFigures {
  std::optional<Seconds> time;
  std::optional<double> slowdown;
  std::string reason;
};

enum class Phase { before, during, after };

/// A workload under a transient fault. Its times are lab times, as routing and timeouts run in
/// them.
struct Timeline {
  struct Iteration {
    Seconds start{};
    Phase phase = Phase::before;
  };

  std::vector<Iteration> iterations;
  std::optional<Seconds> fault_start;
  std::optional<Seconds> fault_end;
  /// From the fault's end to the start of the first iteration from which all are as fast as ever.
  std::optional<Seconds> time_to_recover;
};

struct WorkloadResult {
  Workload asked;
  int ranks = 0;
  std::vector<std::string> rank_names;  ///< Empty on hardware.
  Bytes size;
  std::optional<std::string> error;
  std::optional<Figures> figures;
  std::uint64_t wrong = 0;
  std::string transport;
  int path_mtu = 0;
  // The timeout and the retry count are absent where no verbs ran.
  std::optional<int> timeout;
  std::optional<int> retry_count;
  int traffic_class = 0;
  std::vector<Flow> flows;
  std::vector<FailoverEvent> failovers;
  std::vector<Seconds>
      lateness;             ///< By rank: the latest that it entered an iteration, in lab time.
  std::vector<Path> paths;  ///< Of its queue pairs, in the order of queue_pairs().
  PredictedFigures predicted;
  std::optional<Timeline> timeline;
  /// What every port counted while the workload ran. Workloads that ran together share the counts.
  std::vector<LinkCounters> links;
  std::vector<QueueHistory> queues;
  std::optional<Seconds> earlier_time;  ///< Its time in `Result::earlier_run`.
};

struct FaultResult {
  Fault fault;
  bool applied = false;
};

struct CaseResult {
  std::string name;
  std::vector<FaultResult> faults;
  std::optional<Health> health;
  std::vector<WorkloadResult> workloads;
  std::vector<LinkCounters> links;
  std::vector<std::string> failed_expectations;
  std::vector<std::string> doubts;  ///< Why the measurement cannot be trusted.
  bool together = false;
  bool diagnosed = false;
  std::vector<Finding> findings;
  std::vector<Finding> notes;
};

/// The result that `run --baseline` holds this one against.
struct EarlierRun {
  std::string file;
  double tolerance = 0;  ///< The share by which a time may grow.
};

struct Result {
  std::string scenario;
  std::string fabric;
  std::uint64_t seed = 1;
  Environment environment;
  std::vector<std::string> warnings;
  std::vector<CaseResult> cases;
  bool complete = false;  ///< False while cases remain, and if the run was cut short.
  std::vector<std::string> planned_cases;
  std::optional<Fabric> plan;  ///< Absent on hardware, whose cables are not known.
  /// What cut the run short, such as a lab that did not converge; there may then be no case.
  std::optional<std::string> error;
  std::optional<EarlierRun> earlier_run;
};

/// Reports do not blame a fault for a slowdown below this.
inline constexpr double noticeable_slowdown = 1.05;

std::string status_of(const WorkloadResult& workload);
/// The share of the payload that went through shared memory. Each hop between ranks counts once.
double shared_memory_share(const WorkloadResult& workload);
/// A workload that failed, or else the one that slowed most. The case must have a workload.
const WorkloadResult& worst_workload(const CaseResult& outcome);
/// The slowdown: infinite for a workload that failed, and 1 for one without a baseline.
double damage_to(const WorkloadResult& workload);
/// "ring is 3.9 times slower because ...", of the worst workload and the first finding. Empty
/// without one.
std::string explain(const CaseResult& outcome);
ExitCode verdict(const Result& result);

}  // namespace railyard
