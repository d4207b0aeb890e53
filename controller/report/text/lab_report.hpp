// What the commands about labs print: a lab's files, the machine that would run it, and the state
// and counters of a lab that is up.
#pragma once

#include "controller/model/result/lab_status.hpp"
#include "controller/report/text/printout.hpp"

namespace railyard {

/// `topology` and `files` are the paths that `render` wrote.
Printout rendered_printout(const Fabric& fabric, const std::string& topology,
                           const std::vector<std::string>& files);

/// One way to run a scenario, such as "--on host".
struct RunMode {
  std::string name;
  /// Each thing that this machine lacks for the mode, and how to get it.
  std::vector<std::pair<std::string, std::string>> missing;
};

/// The first mode is the default one.
Printout doctor_printout(const std::vector<RunMode>& modes);

/// `pid` is that of the process which owns the lab.
std::string status_json(const LabStatus& status, bool hides_fault, int pid);
/// The faults in force, and which BGP sessions and pings fail under them.
std::string condition_text(const LabStatus& status, bool hides_fault);
/// The lab's ports and nodes, followed by condition_text().
std::string status_text(const LabStatus& status, bool hides_fault);

/// `ports` has one row for each port, whose priorities are summed into one.
Printout counters_printout(const LabInfo& lab, const std::vector<LinkCounters>& ports);

}  // namespace railyard
