// The traffic generator accepts the flags of nccl-tests, NVIDIA's benchmarks of collectives, so
// that existing scripts can run it. These functions read that part of the command line.
#pragma once

#include "trafficgen/runtime/flag_reader.hpp"

namespace railyard::traffic {

/// Returns the collective that the command line names. If it names none, the collective comes from
/// the executable's file name, so that a link called "all_reduce_perf" acts as that program of
/// nccl-tests. Such names are accepted on the command line too.
Collective read_collective(const FlagReader& flags, const std::string& program_path);
Benchmark read_benchmark(const FlagReader& flags, Collective collective, int ranks);

}  // namespace railyard::traffic
