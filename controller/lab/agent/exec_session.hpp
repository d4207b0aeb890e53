// `railyard exec` runs a user's command inside an emulated host or switch. This file is its server
// side, in the agent, the process that owns the emulated network. Like an SSH server, it starts the
// command and relays its input and output over the client's connection.
#pragma once

#include "controller/lab/protocol/connection.hpp"

namespace railyard {

/// Returns the command's exit status. If `terminal` is given, the command gets a pseudo-terminal of
/// that size instead of pipes. If the client disconnects, the command gets SIGHUP.
int run_exec_session(Connection& client, Command command,
                     const std::optional<WindowSize>& terminal);

}  // namespace railyard
