// This benchmark compares the speed of Railyard's traffic generator with ib_write_bw and Open MPI,
// and shows what its memory and its reductions cost. Each function here is one part of it, which
// runs inside Railyard's virtual machine and prints one table.
#pragma once

#include <vector>

#include "trafficgen/schedule/collective.hpp"

namespace railyard::peers {

struct Choices {
  std::vector<traffic::Collective> collectives;
  std::vector<int> ranks;
  Bytes size;
  bool quick = false;  ///< Skips the search for Open MPI's best algorithm and protocol.
};

void compare_with_raw_verbs(const Choices& choices);
void compare_with_open_mpi(const Choices& choices);
void show_memory();
void show_reduction();

}  // namespace railyard::peers
