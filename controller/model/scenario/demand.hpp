// What a workload asks of a lab, counted from the same schedules that its ranks will run.
#pragma once

#include "controller/model/scenario/placement.hpp"

namespace railyard {

/// The workload's script, or its one collective as a program.
traffic::Program program_of(const Workload& workload, int ranks);

/// A rank's input and output buffers, over all its collectives.
Bytes buffer_bytes(const traffic::Program& program, const traffic::Call& levers, int rank);

struct RankDemand {
  Bytes memory;  ///< Buffers, staging rings and schedules.
  std::uint64_t fabric_connections = 0;
  /// The most payload that can be on its way from this rank, and to it, in one plane.
  Bytes queued_out;
  Bytes queued_in;
};

struct Demand {
  std::vector<RankDemand> ranks;
  // Of all ranks together, in one iteration.
  Bytes fabric_payload;
  Bytes scale_up_payload;
  Seconds compute{};
  Bytes largest_call;
};

/// `window` is the most that one connection leaves unacknowledged in a plane.
Demand demand_of(const Workload& workload, const std::vector<Rank>& ranks, int planes,
                 Bytes window);

/// A step in which communication takes no time.
struct IdealStep {
  Seconds time{};
  Seconds compute{};  ///< Of the rank that has the most.
};

IdealStep ideal_step(const traffic::Program& program);

}  // namespace railyard
