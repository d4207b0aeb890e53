// The parts of the benchmark. Each runs in the guest, and prints one table.
#pragma once

#include <vector>

#include "trafficgen/schedule/collective.hpp"

namespace railyard::peers {

struct Choices {
  std::vector<traffic::Collective> collectives;
  std::vector<int> ranks;
  Bytes size;
  bool quick = false;  ///< Leave Open MPI's algorithm and protocol to Open MPI.
};

void compare_with_raw_verbs(const Choices& choices);
void compare_with_open_mpi(const Choices& choices);
void show_memory();
void show_reduction();

}  // namespace railyard::peers
