// The time that a lab's CPU spends on packets is part of every time that the lab measures. The
// dilation, the factor by which a lab runs slower than the real fabric, keeps that part small. A
// fabric's default suits full packets, but a message of a few bytes costs almost as much CPU time
// and is on the wire for far less. These functions raise the dilation for such messages before a
// run, and judge the CPU's share after it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/lab/launch/site.hpp"
#include "controller/model/result/result.hpp"

namespace railyard {

/// Returns the dilation at which to run these scenarios on the fabric. It is the fabric's own if
/// the user gave that, if no workload has small messages, or if a fault follows the lab's clock,
/// since a longer workload would change what that fault means.
double dilation_for(const Fabric& fabric, const std::vector<const Scenario*>& scenarios);

/// Returns the lab with that dilation. Only in virtual time does a slower lab take no longer to
/// run, so a lab on the wall clock is returned as it is.
LabSource dilated_for(LabSource source, const SiteOptions& site,
                      const std::vector<const Scenario*>& scenarios);

/// Returns a doubt if the CPU was so busy that it may have set the workload's pace.
std::optional<std::string> cpu_doubt(const Fabric& fabric, const WorkloadResult& workload);

/// Returns a warning if the workload can be trusted, but has small messages and a CPU share that
/// adds noticeably to its time. With large messages, the CPU works while the ports send.
std::optional<std::string> cpu_warning(const Fabric& fabric, const WorkloadResult& workload);

}  // namespace railyard
