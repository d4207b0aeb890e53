// The controller sometimes changes the network between two iterations of a collective, for example
// to cut a cable. With `--gate`, the job's first process (rank 0) stops before each timed iteration
// to allow that. It prints "iteration N", and waits for a line on standard input.
#pragma once

#include "trafficgen/runtime/rank.hpp"

namespace railyard::traffic {

/// Waits at the gate, and returns the line that was read, with its newline.
std::string wait_at_gate(Rank& rank, int iteration);

}  // namespace railyard::traffic
