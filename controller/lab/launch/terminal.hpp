// A command that a user runs inside an emulated host or switch should feel as if it ran in their
// own shell. These functions start it through the agent, the server that owns the emulated network,
// and join it to this process's standard streams, terminal and signals.
#pragma once

#include "controller/lab/protocol/client.hpp"

namespace railyard {

/// Runs the command, with a terminal if this process has one. Returns its exit status.
int exec_attached(AgentLink& agent, ExecRequest request);

/// Runs tcpdump until it ends or a signal arrives, and saves its output at `path`. Returns false if
/// tcpdump failed before it wrote anything.
bool capture_attached(AgentLink& agent, const ExecRequest& tcpdump, const std::string& path);

}  // namespace railyard
