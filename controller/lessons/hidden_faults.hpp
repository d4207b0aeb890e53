// In lesson 7 of Railyard's exercises, a student must find a fault that is hidden in an emulated
// network. Each student should get a different fault, and the teacher must know which. So each
// student has a number, the seed, which picks the fault from a pool that is the same in every
// build.
#pragma once

#include <cstdint>

#include "controller/model/faults/fault.hpp"

namespace railyard {

/// Returns the kinds of fault that can be hidden, in the order in which the lesson's text lists
/// them.
const std::vector<std::string>& hidden_kinds();

/// Returns the pool, in which no two faults have the same kind and place. The first fault is the
/// one that the lesson's text works through as an example.
std::vector<Fault> fault_pool(const Fabric& fabric);

/// Returns the fault that a seed picks. Seed 0 gives the worked example. Seeds from 1 give the
/// pool's other faults in order, and start again when those run out.
const Fault& fault_for_seed(const std::vector<Fault>& pool, std::int64_t seed);

/// Returns every answer that is right for the fault's place: the name of its switch, or both ends
/// of each of its cables as the cabling plan has them.
std::vector<std::string> places_of(const Fault& fault, const Fabric& fabric);

}  // namespace railyard
