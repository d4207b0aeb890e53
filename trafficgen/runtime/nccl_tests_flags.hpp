// The traffic generator accepts the flags of nccl-tests, NVIDIA's benchmarks of collectives, so
// that existing scripts can run it. These functions read that part of the command line.
#pragma once

#include "trafficgen/runtime/flag_reader.hpp"

namespace railyard::traffic {

/// Returns the collective that the arguments name, or else the one in the program's own name. The
/// names of nccl-tests' programs, such as "all_reduce_perf", are accepted in both places.
Collective read_collective(const FlagReader& flags, const std::string& program_path);
Benchmark read_benchmark(const FlagReader& flags, Collective collective, int ranks);

}  // namespace railyard::traffic
