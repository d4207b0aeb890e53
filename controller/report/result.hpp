// The outcome of a scenario, from which every report is made.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "controller/fabric/scenario.hpp"
#include "controller/observation/observation.hpp"

namespace railyard {

struct Environment {
  std::string on;        ///< "sandbox", "host" or "hardware".
  std::string launcher;  ///< "netns" or "containerlab"; on hardware, the user's launch program.
  std::string kernel;
  std::string transport;
  double dilation = 1;
};

/// Payload that one rank's port sent to another's, or that went through shared memory.
struct Flow {
  int from = 0;
  int to = 0;
  std::string transport;
  std::optional<int> plane;
  Bytes payload;
};

/// Of a workload that succeeded, in fabric time.
struct Figures {
  Seconds time{};  ///< The mean of `iteration_times`.
  std::vector<Seconds> iteration_times;
  BitRate algorithm_bandwidth;
  BitRate bus_bandwidth;
  std::optional<double> efficiency;
  std::optional<double> slowdown;
};

struct WorkloadResult {
  std::string name;
  std::string collective;
  int ranks = 0;
  std::vector<std::string> rank_names;  ///< Empty on hardware.
  Bytes size;
  std::optional<std::string> error;
  std::optional<Figures> figures;
  std::uint64_t wrong = 0;
  std::optional<std::uint64_t> retransmits;
  std::optional<std::uint64_t> drops;
  std::optional<double> cpu_busy;
  std::string transport;
  int path_mtu = 0;
  int timeout = 0;
  int retry_count = 0;
  int traffic_class = 0;
  std::vector<Flow> flows;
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
};

struct Result {
  std::string scenario;
  std::string fabric;
  std::uint64_t seed = 1;
  Environment environment;
  std::vector<std::string> warnings;
  std::vector<CaseResult> cases;
  bool complete = false;  ///< False while cases remain, and if the run was cut short.
};

std::string status_of(const WorkloadResult& workload);
ExitCode verdict(const Result& result);

}  // namespace railyard
