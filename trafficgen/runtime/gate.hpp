// The controller (the `railyard` program) sometimes changes the network between two iterations of a
// collective, for example to cut a cable. To allow that, `railyard-trafficgen --gate` makes the
// job's first process (rank 0) stop before each timed iteration. That stop is the gate: rank 0
// prints "iteration N", and waits for a line on standard input.
#pragma once

#include "trafficgen/runtime/rank.hpp"

namespace railyard::traffic {

/// Waits at the gate, and returns the line that was read, with its newline.
std::string wait_at_gate(Rank& rank, int iteration);

}  // namespace railyard::traffic
