// Asks a node's FRR daemons directly: vtysh takes a second to start in the sandbox.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

namespace railyard {

/// zebra, and what /etc/frr/daemons enables. Empty on a node without FRR.
std::vector<std::string> enabled_daemons(pid_t node);
bool daemon_answers(pid_t node, const std::string& daemon);

/// The state of each BGP session, by its neighbour's address or, if unnumbered, its port.
std::map<std::string, std::string> bgp_sessions(pid_t node);

/// Railyard's own image says when it has started FRR, and what went wrong.
bool frr_is_starting(pid_t node);
std::string frr_start_log(pid_t node);

}  // namespace railyard
