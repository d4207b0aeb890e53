// Runs a user's command for a client, and relays its input and output.
#pragma once

#include "controller/lab/protocol/connection.hpp"

namespace railyard {

/// Gives the exit status. The command is hung up on if the client goes away.
int run_exec_session(Connection& client, Command command,
                     const std::optional<WindowSize>& terminal);

}  // namespace railyard
