// Before a workload runs in a lab (an emulated fabric), Railyard must know how much memory it
// needs, and how much traffic it can queue, in order to size the lab and choose timeouts. These
// functions count that from the same schedules that the workload's ranks will run. A Program lists
// each rank's compute and collectives.
#pragma once

#include "controller/model/scenario/placement.hpp"

namespace railyard {

/// Returns the program of a job or a replay, or a program that runs the workload's one collective.
traffic::Program program_of(const Workload& workload, int ranks);

/// Returns the size of a rank's input and output buffers, summed over all its collectives. `levers`
/// has the workload's settings that apply to every collective, such as the number of channels.
Bytes buffer_bytes(const traffic::Program& program, const traffic::Call& levers, int rank);

struct RankDemand {
  Bytes memory;  ///< The memory for the rank's buffers, staging rings and schedules.
  std::uint64_t fabric_connections = 0;
  /// `queued_out` and `queued_in` are the most payload that can be in flight from this rank and to
  /// it, in one plane (one of the fabric's parallel networks).
  Bytes queued_out;
  Bytes queued_in;
};

struct Demand {
  std::vector<RankDemand> ranks;
  // The two payloads and `compute` are totals over all ranks, for one iteration. Scale-up payload
  // moves between GPUs without using the fabric, as over NVLink.
  Bytes fabric_payload;
  Bytes scale_up_payload;
  Seconds compute{};
  Bytes largest_call;
};

/// `window` is the most that one connection leaves unacknowledged in a plane.
Demand demand_of(const Workload& workload, const std::vector<Rank>& ranks, int planes,
                 Bytes window);

/// The duration of a program's step if communication took no time.
struct IdealStep {
  Seconds time{};
  Seconds compute{};  ///< The compute time of the rank that computes most.
};

IdealStep ideal_step(const traffic::Program& program);

}  // namespace railyard
