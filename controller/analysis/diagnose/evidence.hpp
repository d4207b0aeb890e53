// The diagnosis must work from what an operator could see, or it would prove nothing. Evidence is
// all that it gets: the plan, a survey of the fabric, and what was counted while jobs ran. The
// injected faults are not among it.
#pragma once

#include "controller/model/observation/finding.hpp"
#include "controller/model/observation/survey.hpp"

namespace railyard {

/// One queue pair's data, or one socket's.
struct FlowEvidence {
  int from = 0;  ///< Ranks.
  int to = 0;
  Path path;
  Bytes payload;
};

struct JobEvidence {
  std::string name;
  std::optional<Seconds> time;  ///< Of an iteration, in lab time. Absent if the job failed.
  int iterations = 1;
  bool sockets = false;
  std::optional<int> gid_index;
  int traffic_class = 0;
  int path_mtu = 0;
  bool soft_roce = false;
  std::vector<std::string> rank_names;
  std::vector<std::vector<Port>> rank_ports;
  /// For each rank, the longest after the common start that it entered an iteration.
  std::vector<Seconds> lateness;
  std::vector<FlowEvidence> flows;
};

/// Jobs that ran at the same time, and what the ports counted meanwhile.
struct StageEvidence {
  std::vector<JobEvidence> jobs;
  std::vector<LinkCounters> links;
  std::vector<QueueHistory> queues;
  std::vector<OtherTraffic> other_traffic;
};

struct Evidence {
  const Fabric& plan;
  Survey survey;
  std::vector<StageEvidence> stages;
};

struct Diagnosis {
  std::vector<Finding> findings;  ///< The most likely cause first.
  std::vector<Finding> notes;
};

}  // namespace railyard
