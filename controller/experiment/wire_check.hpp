// No port can send faster than its wire. If a measurement says that one did, the emulation is at
// fault, and the figure must not be trusted. These functions work out how much of its rate each
// port used while a workload was timed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "controller/model/result/result.hpp"

namespace railyard {

/// The highest share of its rate that a port may seem to use. The margin is for the little by which
/// a shaper may run ahead, and for acknowledgements that cross after the clock has stopped.
inline constexpr double highest_possible_load = 1.03;

/// Returns, for each sending port, the share of the workload's time for which its traffic must have
/// kept the wire busy. `faults` are all that were in force, and `alone` says that no other workload
/// ran meanwhile. The workload must have succeeded.
///
/// Ports count for longer than the workload is timed, and count other traffic too. So their
/// counters are used only if the workload was all that they could have seen. Otherwise the result
/// covers the hosts' cables, and rests on the payload that the ranks report.
std::map<Port, double> wire_loads(const Fabric& fabric, const std::vector<Fault>& faults,
                                  const WorkloadResult& workload, bool alone);

/// Returns a doubt for each workload of the case in which a port passed `highest_possible_load`.
std::vector<std::string> impossible_rates(const Fabric& fabric, const std::vector<Fault>& faults,
                                          const CaseResult& outcome);

}  // namespace railyard
