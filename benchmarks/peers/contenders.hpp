// This benchmark compares Railyard's traffic generator with Open MPI and ib_write_bw. These
// functions run each of those programs and read its result. They run in a virtual machine with one
// core, where the script `with-switch` has made a Soft-RoCE device (a software RDMA NIC) for each
// process. Rank N uses the device rxeN.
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

  /// Returns the least payload that one iteration can put on the wire, summed over all ranks.
  [[nodiscard]] Bytes wire_bytes() const;
};

/// Says how a program that busy-polls shares the one core with Soft-RoCE's kernel threads.
enum class Priority {
  normal,  ///< The program's polling takes time from the kernel threads.
  idle     ///< The program runs only when the kernel threads have nothing to do.
};

struct MpiSetting {
  std::string name;
  Priority priority = Priority::idle;
  std::map<std::string, std::string> variables;
};

struct MpiTiming {
  Seconds time;
  /// The CPU time that the ranks themselves spent polling, copying and reducing.
  Seconds in_ranks;
};

// The times that these functions return are for one iteration. They throw MachineError if the
// program fails or delivers wrong values, or if its payload bypasses the network ports.

Command trafficgen_rank(const Trial& trial, int rank, const std::vector<std::string>& flags);
Seconds time_trafficgen(const Trial& trial);
MpiTiming time_open_mpi(const Trial& trial, const MpiSetting& setting);
/// Returns the rate that ib_write_bw reaches. With `both_ways`, it is the sum of both directions.
BitRate rate_of_ib_write_bw(const Trial& trial, bool both_ways, Priority priority);

}  // namespace railyard::peers
