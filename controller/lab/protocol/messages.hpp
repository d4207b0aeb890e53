// What the lab agent is asked, and what it answers. A connection carries one request, then any
// number of ProgressLine and Output messages, then one answer or a Failure.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "common/errors.hpp"
#include "controller/model/fabric/lab_source.hpp"
#include "controller/model/observation/survey.hpp"
#include "controller/model/result/lab_status.hpp"
#include "controller/model/scenario/scenario.hpp"
#include "controller/system/process.hpp"

namespace railyard {

/// Where the agent finds things on its own machine.
struct AgentPaths {
  std::string work_folder;
  std::string node_tree;     ///< The unpacked node image, for the embedded launcher.
  std::string node_archive;  ///< The same as a tar file, for Docker.
  std::string containerlab;
  std::string trafficgen;
};

struct StartRequest {
  std::string name;
  LabSource source;
  LauncherKind launcher = LauncherKind::netns;
  AgentPaths paths;
  bool rdma = true;  ///< Without it, the lab only routes: no RDMA devices and no shaping.
  bool in_sandbox = false;
  bool virtual_time = false;
  bool start_lldp = false;  ///< Otherwise the first survey does, which a snapshot would not keep.
};

/// One workload: railyard-trafficgen's arguments for each rank.
struct Job {
  std::vector<std::vector<std::string>> ranks;
  std::string program;  ///< If not empty, the content of a file that is passed as --program.
  Seconds deadline{};   ///< For one iteration, after which the ranks are killed.
  std::vector<Path> queue_pairs;  ///< To be traced: they have no hops yet.
};

/// Jobs that run at the same time.
struct Stage {
  std::string title;
  std::vector<Job> jobs;
};

struct CaseRequest {
  std::vector<Fault> faults;
  std::vector<Stage> stages;
  std::uint64_t seed = 1;
  bool survey = true;
  bool heal = true;  ///< A lab that ends with the case need not.
};

struct JobObservation {
  std::vector<Finished> ranks;            ///< How each ended.
  std::vector<Seconds> iteration_starts;  ///< Lab time since the stage's first, as in the next.
  std::vector<Path> queue_pairs;          ///< Under the lasting faults.
};

/// When transient faults were in force.
struct FaultSpan {
  Seconds from{};
  std::optional<Seconds> to;  ///< Absent if they outlasted the stage.
};

struct StageObservation {
  std::vector<JobObservation> jobs;
  std::vector<FaultSpan> fault_spans;
  std::vector<LinkCounters> links;
  std::vector<QueueHistory> queues;
  std::vector<OtherTraffic> other_traffic;
};

struct CaseObservation {
  std::vector<bool> applied;  ///< For each fault: it was set, and read back from the kernel.
  Health health;              ///< Under the lasting faults, before any workload.
  std::vector<StageObservation> stages;
  /// Why no later case can be trusted; empty if the lab came back exactly as it was.
  std::string not_healed;
  std::vector<std::string> lost_daemons;  ///< That stopped by themselves: "bgpd on leaf-a1".
  std::optional<Survey> survey;           ///< After the stages, under the lasting faults.
};

struct InfoRequest {};
struct StatusRequest {};
struct SurveyRequest {};

/// Replaces the faults that stay in force, and is answered by a LabStatus.
struct SetFaultsRequest {
  std::vector<Fault> faults;
};

struct WindowSize {
  int rows = 0;
  int columns = 0;
};

/// Until its Exited answer, the client may send Input and WindowSize.
struct ExecRequest {
  std::string node;  ///< Empty for the agent's own machine.
  std::vector<std::string> argv;
  std::optional<WindowSize> terminal;
  std::string term;  ///< The value of TERM.
  /// Run Railyard's own copy of the program in the node's network, whatever its image holds.
  bool network_only = false;
};

struct Input {
  std::string data;  ///< Empty at the end of the input.
};

struct Output {
  std::string data;
  bool is_error = false;
};

struct Exited {
  int status = 0;
};

struct ProgressLine {
  std::string text;
};

struct Failure {
  ExitCode code = ExitCode::machine;
  std::string text;
};

using Message =
    std::variant<Failure, ProgressLine, StartRequest, LabInfo, CaseRequest, CaseObservation,
                 InfoRequest, StatusRequest, SetFaultsRequest, LabStatus, ExecRequest, Input,
                 WindowSize, Output, Exited, SurveyRequest, Survey>;

}  // namespace railyard
