// Joins a command that the agent runs to this process's standard streams.
#pragma once

#include "controller/lab/protocol/client.hpp"

namespace railyard {

/// Gives the command a terminal if this process has one. Returns its exit status.
int exec_attached(AgentLink& agent, ExecRequest request);

/// Blocks the signals in this thread and those that it starts; they make the result readable
/// instead.
Fd signal_events(std::initializer_list<int> signals);

}  // namespace railyard
