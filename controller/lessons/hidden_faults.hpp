// In lab 7, each student must find a different hidden fault, and the teacher must know which. A
// seed picks the fault from a pool that is the same in every build.
#pragma once

#include <cstdint>

#include "controller/model/faults/fault.hpp"

namespace railyard {

/// The kinds of fault that can be hidden, in the order of the lab's text.
const std::vector<std::string>& hidden_kinds();

/// No two faults of the pool have the same kind and place. The first is the text's worked example.
std::vector<Fault> fault_pool(const Fabric& fabric);

/// Seed 0 is the worked example. The others take the rest of the pool in turn.
const Fault& fault_for_seed(const std::vector<Fault>& pool, std::int64_t seed);

/// Every right answer for the place: the switch, or both ends of each planned cable.
std::vector<std::string> places_of(const Fault& fault, const Fabric& fabric);

}  // namespace railyard
