// Runs Railyard and its peers on the devices of `with-switch`: rank N uses rxeN.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "controller/system/process.hpp"
#include "trafficgen/schedule/collective.hpp"

namespace railyard::peers {

struct Trial {
  traffic::Collective collective = traffic::Collective::all_reduce;
  int ranks = 2;
  Bytes size;
  int iterations = 1;

  /// The least payload that one iteration can put on the wire, over all ranks.
  [[nodiscard]] Bytes wire_bytes() const;
};

/// How a program that polls shares the guest's one core with Soft-RoCE's kernel threads.
enum class Priority {
  normal,  ///< As it is launched: its polling takes time from them.
  idle     ///< It runs only when they have nothing to do.
};

struct MpiSetting {
  std::string name;
  Priority priority = Priority::idle;
  std::map<std::string, std::string> variables;
};

struct MpiTiming {
  Seconds time;
  Seconds in_ranks;  ///< CPU time outside the device's threads: polling, copying and reducing.
};

// Times are for one iteration. All throw MachineError if the program fails, delivers wrong values,
// or moves its payload past the ports.

Command trafficgen_rank(const Trial& trial, int rank, const std::vector<std::string>& flags);
Seconds time_trafficgen(const Trial& trial);
MpiTiming time_open_mpi(const Trial& trial, const MpiSetting& setting);
/// Summed over the directions.
BitRate rate_of_ib_write_bw(const Trial& trial, bool both_ways, Priority priority);

}  // namespace railyard::peers
