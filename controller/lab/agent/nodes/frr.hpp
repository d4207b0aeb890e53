// Asks a node's FRR daemons directly: vtysh takes a second to start in the sandbox.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "controller/model/observation/survey.hpp"

namespace railyard {

/// zebra, and what /etc/frr/daemons enables. Empty on a node without FRR.
std::vector<std::string> enabled_daemons(pid_t node);
bool daemon_answers(pid_t node, const std::string& daemon);

/// A neighbour is named by its address or, if unnumbered, its port.
std::vector<BgpSession> bgp_sessions(const std::string& name, pid_t node);

/// Railyard's own image says when it has started FRR, and what went wrong.
bool frr_is_starting(pid_t node);
std::string frr_start_log(pid_t node);

}  // namespace railyard
